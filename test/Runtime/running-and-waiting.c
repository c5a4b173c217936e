// Time is split into running and waiting for timed and for hot functions, and a
// thread's waiting into runnable and blocked.
//
// Windows does not tell running from waiting.
// UNSUPPORTED: target-windows
// RUN: %clang -O2 %s -o %t && %check --modes=profile %s %t
//
// EXPECT: cpu compute = 250..400
// EXPECT: wait compute = 200..
// EXPECT: cpu doze = ..50
// EXPECT: wait doze = 280..
// EXPECT: wait seldomSleeps = 80..
// EXPECT: cpu seldomSleeps = ..40
// EXPECT: wait forEver = 100..
// EXPECT: cpu forEver = ..20
// EXPECT: cpu leftOut = 0
//
// RUN: %t && %ppprofiler threads | FileCheck %s
// CHECK: user {{.*}}, system {{.*}}, peak memory
// CHECK: Short of cores
// CHECK: running runnable blocked thread
// CHECK-COUNT-3: {{1[01][0-9]}} ms {{.*}} doze > usleep
// CHECK: forEver
// RUN: %ppprofiler threads --limit=3 | grep '3 x .* in worker'
// RUN: %ppprofiler report --format=json | %python -c 'import json, sys; \
// RUN:   [run] = json.load(sys.stdin)["processes"]; \
// RUN:   assert run["cpu_ns"] < 480e6 and run["threads"][0]["cpu_ns"] < 150e6, run; \
// RUN:   assert sum(t["runnable_ns"] for t in run["threads"]) > 200e6, run'

#define _GNU_SOURCE
#include "TestProgram.h"

#include <ppprofiler.h>

ROW void compute(void) {
  for (Deadline End = afterCpuMs(100); isBefore(&End);)
    ;
}

ROW void doze(void) { usleep(100000); }

ROW void seldomSleeps(int Sleeps) {
  if (Sleeps)
    usleep(100000);
}

ROW void leftOut(void) {
  for (Deadline End = afterCpuMs(200); isBefore(&End);)
    ;
}

ROW void *forEver(void *Unused) {
  for (;;)
    pause();
}

ROW void *worker(void *Unused) {
  compute();
  doze();
  return Unused;
}

int main(void) {
  stayOnThisCore();
  leftOut();
  ppprofiler_reset();
  ppprofiler_stop();
  leftOut();
  ppprofiler_start();

  startThread(forEver, NULL);
  pthread_t Threads[3];
  for (int I = 0; I < 3; ++I)
    Threads[I] = startThread(worker, NULL);
  for (int I = 0; I < 3; ++I)
    pthread_join(Threads[I], NULL);
  for (int I = 0; I < 50000; ++I)
    seldomSleeps(I == 40000);
}
