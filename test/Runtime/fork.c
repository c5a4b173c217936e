// However a child is made, it repeats none of its parent's calls, adds none to
// its parent's, and may return through the calls that were open. Other threads
// of the parent are in the runtime meanwhile.
//
// Windows has no fork.
// UNSUPPORTED: target-windows
// RUN: %clang -O0 %s -o %t && %check %s %t fork
// RUN: %clang -O2 %s -o %t && %check %s %t fork
// RUN: %check %s %t _Fork
// RUN: %check %s %t handler
// RUN: %clang -O2 -static %s -o %t && %check %s %t fork
// RUN: %clang -O2 -fPIC -shared %s -o %t.so && gcc %t.so -o %t && %check %s %t fork
//
// EXPECT: calls main = 1
// EXPECT: calls split = 10
// EXPECT: calls tick = 55000
// EXPECT: path main;inChild = 10
// EXPECT: calls inParent = 10
// EXPECT: calls a0 = 6561
// EXPECT: files = 11

#define _GNU_SOURCE
#include "Inputs/ManyPaths.h"

static volatile pid_t Child;

LEAF(tick)
LEAF(inChild)
LEAF(inParent)

ROW void forkInHandler(int Number) { Child = fork(); }

ROW void split(const char *How) {
  if (same(How, "handler"))
    raise(SIGUSR1);
  else
    Child = same(How, "fork") ? fork() : _Fork();
}

ROW void *busy(void *Unused) {
  a9();
  return NULL;
}

int main(int Argc, char **Argv) {
  onSignal(SIGUSR1, forkInHandler, 0);
  pthread_t Busy = startThread(busy, NULL);
  for (int Round = 0; Round <= 10; ++Round) {
    int IsChild = Round > 0 && Child == 0;
    for (int I = 0; I < (Round == 0 ? 5000 : 2500); ++I)
      tick();
    if (IsChild) {
      inChild();
      _exit(0);
    }
    if (Round > 0) {
      awaitSuccess(Child);
      inParent();
    }
    if (Round < 10)
      split(Argv[1]);
  }
  return pthread_join(Busy, NULL);
}
