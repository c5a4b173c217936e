// Chains of calls that stock clang turns into jumps stay within a small stack:
// in a cycle, through a table, with other signatures and through other files.
//
// RUN: %clang -O2 %s %S/Inputs/Hop.c -o %t && %check %s %t
// RUN: %clang -Os %source_level %s %S/Inputs/Hop.c -o %t && %check %s %t
// RUN: %clangxx -O2 -x c++ %s %S/Inputs/Hop.c -o %t && %check %s %t
// RUN: %clang -O2 %s %S/Inputs/Hop.c %own_hooks -o %t && %t
// RUN: %clang -O2 -fPIC -shared %S/Inputs/Hop.c -o %t.so
// RUN: %clang -O2 %s %t.so -o %t && %check %s %t
// RUN: gcc -O2 -c %S/Inputs/Hop.c -o %t.o
// RUN: %clang -O2 %s %t.o -o %t && %check %s %t
//
// EXPECT: calls red = 20001
// EXPECT: calls green = 20000
// EXPECT: calls blue = 20000
// EXPECT: calls even = 10001
// EXPECT: calls odd = 10000
// EXPECT: calls viaHop = 20001
// EXPECT: calls lap = 20001
// EXPECT: path run;done = 5
// EXPECT-PROFILE: kb = ..2048

#include "TestProgram.h"

#define JUMPS __attribute__((noinline))

enum { Length = 20000 };

long hop(long Left, long (*Next)(long));

LEAF(done)

JUMPS double red(long Left, double Sum);
JUMPS double blue(double Sum, int A, int B, long Left) {
  EFFECT();
  return red(Left - 1, Sum + A + B);
}
JUMPS double green(long Left, float Step, double Sum) {
  EFFECT();
  return blue(Sum + Step, 1, 2, Left);
}
JUMPS double red(long Left, double Sum) {
  EFFECT();
  return Left ? green(Left, 0.5F, Sum) : Sum;
}

static void (*volatile States[2])(long);
JUMPS void even(long Left) {
  if (Left)
    States[1](Left - 1);
}
JUMPS void odd(long Left) { States[0](Left - 1); }

JUMPS long viaHop(long Left) { return Left ? hop(Left - 1, viaHop) : 7; }

// The tail call ends up inside an inlined function that has a row.
static volatile int Spins = 2;
static long (*volatile NextLap)(long);
static long spinThenGo(long Left) {
  for (int I = 0; I < Spins; ++I)
    EFFECT();
  return NextLap(Left - 1);
}
JUMPS long lap(long Left) { return Left ? spinThenGo(Left) : 9; }

// Only the optimiser's accumulator makes this a loop.
JUMPS long parity(long Left) {
  EFFECT();
  return Left ? Left ^ parity(Left - 1) : 0;
}

ROW void *run(void *Unused) {
  REQUIRE(red(Length, 0) == 3.5 * Length);
  done();
  even(Length);
  done();
  REQUIRE(viaHop(Length) == 7);
  done();
  REQUIRE(lap(Length) == 9);
  done();
  REQUIRE(parity(Length) == Length);
  done();
  return NULL;
}

int main(void) {
  States[0] = even;
  States[1] = odd;
  NextLap = lap;
  pthread_attr_t Small;
  pthread_attr_init(&Small);
  pthread_attr_setstacksize(&Small, 65536);
  pthread_t Thread;
  REQUIRE(pthread_create(&Thread, &Small, run, NULL) == 0);
  return pthread_join(Thread, NULL);
}
