// Every kind of non-local jump puts the later calls under the function that it
// lands in: out of recursion, out of an inlined loop and out of a handler, and
// into a function with no row.
//
// RUN: %clang -O0 %s -o %t && %check %s %t
// RUN: %clang -O2 -D_FORTIFY_SOURCE=2 %s -o %t && %check %s %t
// RUN: %clang -O2 %source_level %s -o %t && %check %s %t
//
// EXPECT: calls dive = 4000
// EXPECT: path main;fromRecursion;landed = 500
// EXPECT: path main;fromInlinedLoop;search;inspect = 2000
// EXPECT: path main;fromInlinedLoop;landed = 500
// EXPECT-LINUX: calls escape = 500
// EXPECT-LINUX: path main;fromHandler;landed = 500
// EXPECT: path main;fromBuiltin;landed = 500
// EXPECT: path main;aroundNoRow;landed = 500
// EXPECT: path main;landed = 500

#include "TestProgram.h"

#include <setjmp.h>

#ifdef _WIN32
#define BARE(Name) Name
#else
#define BARE(Name) _##Name
#endif

static jmp_buf Target;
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

NO_ROW static void catchWithNoRow(void) {
  if (!setjmp(Target))
    dive(1);
  landed();
}

ROW void aroundNoRow(void) { catchWithNoRow(); }

ROW void inspect(int Index) {
  if (Index == 3)
    BARE(longjmp)(Target, 1);
}

static void search(void) {
  for (int I = 0; I < Limit; ++I)
    inspect(I);
}

ROW void fromInlinedLoop(void) {
  if (!BARE(setjmp)(Target))
    search();
  landed();
}

#ifndef _WIN32
static sigjmp_buf SignalTarget;

ROW void escape(int Number) { siglongjmp(SignalTarget, Number); }

ROW void fromHandler(void) {
  onSignal(SIGUSR1, escape, 0);
  if (!sigsetjmp(SignalTarget, 1))
    raise(SIGUSR1);
  landed();
}
#else
#define fromHandler()
#endif

#if defined(__aarch64__) || defined(_WIN32)
// Clang has no such builtins on AArch64, and Windows has a test of its own.
#define __builtin_setjmp BARE(setjmp)
#define __builtin_longjmp BARE(longjmp)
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
  for (int I = 0; I < 500; ++I) {
    fromRecursion();
    aroundNoRow();
    fromInlinedLoop();
    fromHandler();
    fromBuiltin();
    landed();
  }
}
