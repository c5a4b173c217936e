// An exception passes instrumented C and libc, and is thrown again on another
// thread.
//
// RUN: %clang -O2 -c %S/Inputs/Relay.c -o %t.o
// RUN: %clangxx -O0 %s %t.o -o %t && %check %s %t
// RUN: %clang -O2 -fexceptions -c %S/Inputs/Relay.c -o %t.o
// RUN: %clangxx -O2 %s %t.o -o %t && %check %s %t
// On Windows, an exception skips the exits of C that has no cleanups.
// RUN: %if !target-windows %{ %clangxx -O2 %s %t.o %own_hooks -o %t && %t %}
//
// EXPECT: path main;attempt;relay;sortBadly;compare = 200
// EXPECT: path main;attempt;handled = 200
// EXPECT: path elsewhere;again = 1
// EXPECT: path elsewhere;handled = 1

#include "TestProgram.h"

#include <exception>

extern "C" void relay(void (*Callback)());

LEAF(handled)
ROW int compare(const void *, const void *) { throw 1; }

ROW void sortBadly() {
  int Values[] = {2, 1};
  qsort(Values, 2, sizeof(int), compare);
}

ROW void attempt(std::exception_ptr &Kept) {
  try {
    relay(sortBadly);
  } catch (...) {
    handled();
    Kept = std::current_exception();
  }
}

ROW void again(const std::exception_ptr &Kept) { std::rethrow_exception(Kept); }

ROW void *elsewhere(void *Kept) {
  try {
    again(*static_cast<std::exception_ptr *>(Kept));
  } catch (int) {
    handled();
  }
  return nullptr;
}

int main() {
  std::exception_ptr Kept;
  for (int I = 0; I < 200; ++I)
    attempt(Kept);
  pthread_join(startThread(elsewhere, &Kept), nullptr);
}
