// report, snapshot, diff and top on a process that is still running. It works
// on request, so that every count is known.
//
// RUN: %clang -O2 %s -o server
// RUN: bash %S/Inputs/live.sh %ppprofiler profile | FileCheck %s
// RUN: bash %S/Inputs/live.sh %ppprofiler trace | FileCheck %s
//
// CHECK:       ./server (still running
// CHECK-NOT:   warning
// CHECK:       {{ }}100 {{.*}} early
// CHECK-LABEL: Between the two snapshots
// CHECK-NOT:   early
// CHECK:       {{ }}7 {{.*}} late
// CHECK-NOT:   early
// CHECK-LABEL: overwrite
// CHECK-NEXT:  a running process is writing this file
// CHECK-LABEL: top
// CHECK-EMPTY:
// CHECK-NEXT:  ./server (still running
// CHECK-NOT:   early
// CHECK:       spin live.c
// CHECK-NOT:   early
// CHECK-LABEL: killed
// CHECK-NEXT:  no running process
// CHECK-NEXT:  ./server (snapshot
// CHECK:       ./server (cut short

#include <stdio.h>

#define ROW __attribute__((noinline))

static volatile unsigned Sink;

ROW static void early(void) { ++Sink; }
ROW static void late(void) { ++Sink; }

ROW static void spin(void) {
  for (int Step = 0; Step < 100000; ++Step)
    ++Sink;
}

int main(void) {
  char Kind;
  int Calls;
  while (scanf(" %c %d", &Kind, &Calls) == 2) {
    while (Calls--)
      Kind == 'e' ? early() : late();
    puts("done");
    fflush(stdout);
    while (Kind == 's')
      spin();
  }
}
