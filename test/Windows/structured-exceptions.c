// Functions with __try have funclets, and get probes like any other.
//
// RUN: for flags in %path_levels; do \
// RUN:   %clang -fms-extensions $flags %s -o %t && %check --label=PATHS %s %t || exit; done
// RUN: %clang -fms-extensions -O2 %light %s -o %t && %check --modes=profile,off %s %t
//
// EXPECT: calls fault = 600
// EXPECT: calls judge = 600
// EXPECT: calls tidy = 900
// EXPECT: calls landed = 600
// EXPECT-PROFILE: iterations attempts = 900
// EXPECT-PATHS: path main;attempts;guarded;fault = 600
// EXPECT-PATHS: path main;attempts;landed = 600
// EXPECT-PATHS: path main;done = 1

#include "TestProgram.h"

static int *volatile Nowhere;

LEAF(tidy)
LEAF(landed)
LEAF(done)

ROW void fault(int Kind) {
  if (Kind == 1)
    RaiseException(1, 0, 0, NULL);
  *Nowhere = 1;
}

ROW int judge(void) {
  EFFECT();
  return EXCEPTION_EXECUTE_HANDLER;
}

ROW void guarded(int Kind) {
  __try {
    if (Kind)
      fault(Kind);
  } __finally {
    tidy();
  }
}

ROW void attempts(int Count) {
  for (int I = 0; I < Count; ++I) {
    __try {
      guarded(I % 3);
    } __except (judge()) {
      landed();
    }
  }
}

int main(int Argc, char **Argv) {
  attempts(900 * Argc);
  done();
}
