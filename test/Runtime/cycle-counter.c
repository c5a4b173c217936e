// A program that forbids itself the time-stamp counter is still counted and
// timed, whoever makes the call.
//
// Only x86 has that setting.
// REQUIRES: target-x86_64
// RUN: gcc -fPIC -shared %S/Inputs/Library.c -o library.so
// RUN: %clang -O2 %s $PWD/library.so -o %t
// RUN: %check %s %t itself && %check %s %t library
//
// EXPECT: path main;handle = 1001
// EXPECT-PROFILE: total nap = 30..3000
// EXPECT-TRACE: total nap = 30..3000

#include "TestProgram.h"

#include <sys/prctl.h>

int libraryForbidCounter(void);

LEAF(handle)

ROW void nap(void) { sleepMs(40); }

int main(int Argc, char **Argv) {
  handle();
  if (same(Argv[1], "itself"))
    REQUIRE(prctl(PR_SET_TSC, PR_TSC_SIGSEGV) == 0);
  else
    REQUIRE(libraryForbidCounter() == 0);
  for (int I = 0; I < 1000; ++I)
    handle();
  nap();
}
