// After __builtin_longjmp the frame pointer is wrong, so the function that is
// jumped to gets no probes. Its callees are counted.
//
// RUN: for flags in %path_levels '-O2 %light'; do \
// RUN:   %clang $flags %s -o %t && %check --modes=profile,off %s %t || exit; done
//
// EXPECT: calls leap = 500
// EXPECT: calls landed = 500
// EXPECT: rows attempt = 0

#include "TestProgram.h"

static void *Target[5];

LEAF(landed)
ROW void leap(void) { __builtin_longjmp(Target, 1); }

ROW void attempt(void) {
  if (!__builtin_setjmp(Target))
    leap();
  landed();
}

int main(void) {
  for (int I = 0; I < 500; ++I)
    attempt();
}
