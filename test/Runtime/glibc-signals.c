// Samples go on when a library starts and cancels threads, and glibc still gets
// the signals that it sends itself.
//
// Windows has no such signals.
// UNSUPPORTED: target-windows
// RUN: gcc -fPIC -shared %S/Inputs/Library.c -o library.so
// RUN: %clang -O2 %s $PWD/library.so -o %t
// RUN: %clang -O2 %s -x c %S/Inputs/Library.c -static -o %t.static
// RUN: for how in cancel-at-once cancel-later cancel-first set-id; do \
// RUN:   %check --modes=profile %s %t $how || exit 1; \
// RUN:   %check --modes=profile %s %t.static $how || exit 1; \
// RUN: done
//
// EXPECT: self late = 30..
// EXPECT: warnings = 0

#include "TestProgram.h"

pthread_t libraryStartThread(void);
int libraryCancel(pthread_t Thread);

#define STEP(Name)                                                             \
  ROW void Name(void) {                                                        \
    for (int I = 0; I < 300; ++I)                                              \
      EFFECT();                                                                \
  }
STEP(early)
STEP(late)

// Not callForMs: a loop that reads the processor time can be scheduled between
// all ticks, and then has no samples.
NO_ROW static void repeat(void (*Step)(void), int Times) {
  for (int I = 0; I < Times; ++I)
    Step();
}

int main(int Argc, char **Argv) {
  if (same(Argv[1], "cancel-first"))
    REQUIRE(libraryCancel(libraryStartThread()));
  repeat(early, 400000);
  pthread_t Thread = libraryStartThread();
  if (!same(Argv[1], "cancel-at-once"))
    repeat(early, 600000);
  // It waits until every thread has handled a signal.
  if (same(Argv[1], "set-id"))
    REQUIRE(setuid(getuid()) == 0);
  REQUIRE(libraryCancel(Thread));
  repeat(late, 2000000);
}
