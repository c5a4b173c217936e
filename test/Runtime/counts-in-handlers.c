// A function that a signal handler interrupts and calls again loses no count.
//
// Only x86-64 can add to memory in one instruction that takes no lock.
// REQUIRES: target-x86_64
// RUN: for flags in -O0 -O2 '-O0 %light' '-O2 %light'; do \
// RUN:   %clang $flags %s -o %t; %check --modes=profile %s %t; done

#include "TestProgram.h"

#include <sys/time.h>

LEAF(shared)

static volatile long Handled;

static void handler(int Number) {
  shared();
  ++Handled;
}

int main(void) {
  onSignal(SIGALRM, handler, 0);
  setitimer(ITIMER_REAL, &(struct itimerval){{0, 100}, {0, 100}}, NULL);
  long Calls = 0;
  for (; Handled < 500; ++Calls)
    shared();
  signal(SIGALRM, SIG_IGN);
  printf("EXPECT: calls shared = %ld\n", Calls + Handled);
}
