// Code without probes catches an exception, and calls instrumented code again
// before it returns. It may be in another file, or opted out in this one.
//
// RUN: g++ -O2 -c %S/Inputs/Catcher.cpp -o %t.o
// RUN: %clangxx -O0 %s %t.o -o %t && %check %s %t
// RUN: %clangxx -O2 %s %t.o -o %t && %check %s %t
// RUN: %clangxx -O2 %s %t.o %own_hooks -o %t && %t
//
// EXPECT: calls fail = 1600
// EXPECT: path main;direct;next = 800
// EXPECT: path main;indirect;next = 400
// EXPECT: path main;optedOut;next = 800
// EXPECT: path main;next = 400

#include "TestProgram.h"

void catchThen(void (*Body)(), void (*Then)());
static decltype(&catchThen) volatile Catcher = catchThen;

LEAF(next)
ROW void fail() { throw 1; }
ROW void body() { fail(); }

NO_ROW static void catchHere() {
  try {
    body();
  } catch (int) {
    next();
  }
}

ROW void direct() {
  catchThen(body, next);
  next();
}

ROW void indirect() {
  Catcher(body, nullptr);
  next();
}

ROW void optedOut() {
  catchHere();
  next();
}

__attribute__((noinline)) void byTailCall() { catchThen(body, nullptr); }

int main() {
  for (int I = 0; I < 400; ++I) {
    direct();
    indirect();
    optedOut();
    byTailCall();
    next();
  }
}
