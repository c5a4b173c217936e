// A short chain of tail calls keeps its callers, and its time.
//
// RUN: %clang -O2 %s -o %t && %check --modes=profile,trace %s %t
//
// EXPECT: path main;facade;service = 3000
// EXPECT: calls store = 3000
// EXPECT: path main;next = 3000
// EXPECT: path main;pauses;nap = 1
// EXPECT: total pauses = 50..

#include "TestProgram.h"

#define JUMPS __attribute__((noinline))

LEAF(store)
LEAF(next)
JUMPS void service(void) { store(); }
JUMPS void facade(void) { service(); }
JUMPS void nap(void) { usleep(60000); }
JUMPS void pauses(void) { nap(); }

int main(void) {
  for (int I = 0; I < 3000; ++I) {
    facade();
    next();
  }
  pauses();
}
