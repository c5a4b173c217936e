// A forked child keeps its profile if its first call is made by a vfork child.
//
// Windows has no fork.
// UNSUPPORTED: target-windows
// RUN: %clang -O2 %s -o %t && PPPROFILER_DIR=out %t > child
// RUN: %ppprofiler export --format=folded --metric=calls out/*.$(cat child).ppp | FileCheck %s
//
// CHECK: afterwards 1

#include "TestProgram.h"

#include <stdio.h>

LEAF(borrowed)
LEAF(afterwards)

int main(void) {
  pid_t Child = fork();
  if (Child == 0) {
    if (vfork() == 0) {
      borrowed();
      _exit(0);
    }
    afterwards();
    return 0;
  }
  awaitSuccess(Child);
  printf("%d\n", Child);
}
