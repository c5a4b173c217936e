// The csv mode writes balanced lines in order, with symbols and frame
// addresses, when an exception leaves calls and when a child is forked.
//
// RUN: %clangxx -O2 %s -o %t && PPPROFILER_MODE=csv %t
// RUN: FileCheck %s --match-full-lines < ppprofile.csv
//
// CHECK: enter|main|[[#]]|0x[[#%x,MAIN:]]
// CHECK-NEXT: enter|_Z5outerv|[[#]]|0x[[#%x,OUTER:]]
// CHECK-NEXT: enter|_Z4failv|[[#]]|0x[[#%x,FAIL:]]
// CHECK-NEXT: exit|_Z4failv|[[#]]|0x[[#%x,FAIL]]
// CHECK-NEXT: exit|_Z5outerv|[[#]]|0x[[#%x,OUTER]]
// CHECK-NOT: {{.*}}outer{{.*}}
// CHECK: exit|main|[[#]]|0x[[#%x,MAIN]]
// CHECK-NOT: {{.+}}

#include "TestProgram.h"

ROW void fail() { throw 1; }
ROW void outer() { fail(); }

int main() {
  try {
    outer();
  } catch (int) {
#ifndef _WIN32
    const pid_t Child = fork();
    if (Child == 0)
      exit(0);
    awaitSuccess(Child);
#endif
  }
}
