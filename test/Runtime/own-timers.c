// The sampler's timers leave the program those that its limit allows, and the
// report says that samples are missing.
//
// Windows has no such limits.
// UNSUPPORTED: target-windows
// RUN: %clang -O2 %s -o %t
// RUN: (ulimit -i 600; %check --modes=profile %s %t)
//
// EXPECT: calls step = 3500000
// EXPECT: warnings = 1

#include "TestProgram.h"

enum { Threads = 700 };
static pthread_barrier_t Barrier;

LEAF(step)

ROW void *work(void *Unused) {
  for (int I = 0; I < 5000; ++I)
    step();
  pthread_barrier_wait(&Barrier);
  pthread_barrier_wait(&Barrier);
  return NULL;
}

int main(void) {
  pthread_t Workers[Threads];
  pthread_barrier_init(&Barrier, NULL, Threads + 1);
  for (int I = 0; I < Threads; ++I)
    Workers[I] = startThread(work, NULL);
  pthread_barrier_wait(&Barrier);
  timer_t Timer;
  REQUIRE(timer_create(CLOCK_MONOTONIC, NULL, &Timer) == 0);
  pthread_barrier_wait(&Barrier);
  for (int I = 0; I < Threads; ++I)
    pthread_join(Workers[I], NULL);
}
