// At the light level, samples and waits find their paths with no frame pointers
// and no tables asked for, and threads keep their own counts.
//
// RUN: for flags in -O0 '-O2 -fno-asynchronous-unwind-tables' '-O2 -static'; do \
// RUN:   %clang $flags %light %s -o %t && %check --modes=profile,off %s %t || exit; done
//
// EXPECT: path-self main;direct;spin = 60..
// EXPECT: path-self main;sorted;compare;spin = 60..
// EXPECT: path-self main;nap = 80..
// EXPECT-LINUX: wait nap = 80..
// EXPECT: path direct;spin = 1
// EXPECT: path worker;leaf = 3000000
// EXPECT-LINUX: stitched startWorkers;worker = 3000
// EXPECT: warnings = 0
// EXPECT: kb = ..2000
//
// The other modes say that they do not see it, and hooks hear nothing of it.
// RUN: PPPROFILER_MODE=trace PPPROFILER_FILE=trace.ppp %t && %ppprofiler report trace.ppp | FileCheck %s
// CHECK: code of the light level has no events
// RUN: PPPROFILER_MODE=csv %t 2>&1 | grep 'light level has no events'
// RUN: %clang -O2 %light -c %s -o light.o && gcc light.o -o alone && ./alone

#include "TestProgram.h"

LEAF(leaf)

ROW void spin(void) {
  for (Deadline End = afterCpuMs(120); isBefore(&End);)
    for (int I = 0; I < 20000; ++I)
      EFFECT();
}

ROW void direct(void) { spin(); }

ROW int compare(const void *Left, const void *Right) {
  spin();
  return Left < Right;
}

ROW void sorted(void) {
  int Pair[] = {2, 1};
  qsort(Pair, 2, sizeof(int), compare);
}

ROW void nap(void) { usleep(100000); }

ROW void *worker(void *Unused) {
  for (int I = 0; I < 1000; ++I)
    leaf();
  return Unused;
}

ROW void startWorkers(void) {
  for (int Round = 0; Round < 1000; ++Round) {
    pthread_t Threads[3];
    for (int I = 0; I < 3; ++I)
      REQUIRE(pthread_create(&Threads[I], NULL, worker, NULL) == 0);
    for (int I = 0; I < 3; ++I)
      pthread_join(Threads[I], NULL);
  }
}

int main(void) {
  direct();
  sorted();
  nap();
  startWorkers();
}
