// Threads that are each shorter than the kernel's tick, and that take over each
// other's records, have their time divided all the same.
//
// REQUIRES: perf-events
// RUN: for level in '' '%light'; do \
// RUN:   %clang -O2 $level %s -o %t; %check --modes=profile %s %t; done
//
// EXPECT: cpu step = 150..
// EXPECT: cpu task = ..100

#include "TestProgram.h"

static volatile unsigned State;

ROW void step(void) {
  for (int I = 0; I < 60; ++I)
    State = State * 5 + 1;
}

ROW void *task(void *Unused) {
  for (int I = 0; I < 15000; ++I)
    step();
  return Unused;
}

int main(void) {
  while (clock() < CLOCKS_PER_SEC / 2)
    pthread_join(startThread(task, NULL), NULL);
}
