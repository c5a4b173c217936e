// Every kind of non-local jump puts the later calls under the function that it
// lands in: out of recursion, out of an inlined loop and out of a handler.
//
// RUN: %clang -O0 %s -o %t && %check %s %t
// RUN: %clang -O2 -D_FORTIFY_SOURCE=2 %s -o %t && %check %s %t
// RUN: %clang -O2 %source_level %s -o %t && %check %s %t
//
// EXPECT: calls dive = 3000
// EXPECT: path main;fromRecursion;landed = 500
// EXPECT: path main;fromInlinedLoop;search;inspect = 2000
// EXPECT: path main;fromInlinedLoop;landed = 500
// EXPECT: calls escape = 500
// EXPECT: path main;fromHandler;landed = 500
// EXPECT: path main;fromBuiltin;landed = 500
// EXPECT: path main;landed = 500

#include "TestProgram.h"

#include <setjmp.h>

static jmp_buf Target;
static sigjmp_buf SignalTarget;
static volatile int Limit = 9;

LEAF(landed)

ROW void dive(int Depth) {
  if (Depth == 0)
    longjmp(Target, 1);
  dive(Depth - 1);
}

ROW void fromRecursion(void) {
  if (!setjmp(Target))
    dive(5);
  landed();
}

ROW void inspect(int Index) {
  if (Index == 3)
    _longjmp(Target, 1);
}

static void search(void) {
  for (int I = 0; I < Limit; ++I)
    inspect(I);
}

ROW void fromInlinedLoop(void) {
  if (!_setjmp(Target))
    search();
  landed();
}

ROW void escape(int Number) { siglongjmp(SignalTarget, Number); }

ROW void fromHandler(void) {
  if (!sigsetjmp(SignalTarget, 1))
    raise(SIGUSR1);
  landed();
}

#ifdef __aarch64__
// Clang has no such builtins there.
#define __builtin_setjmp _setjmp
#define __builtin_longjmp _longjmp
static jmp_buf BuiltinTarget;
#else
static void *BuiltinTarget[5];
#endif

ROW void leap(void) { __builtin_longjmp(BuiltinTarget, 1); }

ROW void fromBuiltin(void) {
  if (!__builtin_setjmp(BuiltinTarget))
    leap();
  landed();
}

int main(void) {
  onSignal(SIGUSR1, escape, 0);
  for (int I = 0; I < 500; ++I) {
    fromRecursion();
    fromInlinedLoop();
    fromHandler();
    fromBuiltin();
    landed();
  }
}
