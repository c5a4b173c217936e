// Waves of short threads, some of them on the smallest stack, call
// the same functions for the first time at once. No call is lost, and the file
// does not grow with their number.
//
// RUN: %clang -O0 %s -o %t && %check %s %t
// RUN: %clang -O2 -static %s -o %t && %check %s %t
//
// EXPECT: path worker = 3000
// EXPECT: path worker;job;tick = 9000
// EXPECT-LINUX: path onThreadEnd;tick = 9000
// EXPECT-WINDOWS: path onThreadEnd;tick = 9000..
// EXPECT: rows tick = 1
// EXPECT: files = 1
// EXPECT-PROFILE: kb = ..1024

#include "TestProgram.h"

#include <limits.h>

enum { Waves = 250, Width = 12 };

static pthread_barrier_t Gate;
static pthread_key_t Key;

LEAF(tick)

ROW void job(void) { tick(); }

// It asks to be called again, after the runtime may have seen the thread end.
ROW void onThreadEnd(void *Left) {
  tick();
  pthread_setspecific(Key, (char *)Left - 1);
}

ROW void *worker(void *Unused) {
  pthread_barrier_wait(&Gate);
  pthread_setspecific(Key, (void *)3);
  for (int I = 0; I < 3; ++I)
    job();
  return NULL;
}

int main(void) {
  pthread_barrier_init(&Gate, NULL, Width);
  pthread_key_create(&Key, onThreadEnd);
  pthread_attr_t Small;
  pthread_attr_init(&Small);
  pthread_attr_setstacksize(&Small, PTHREAD_STACK_MIN);
  for (int Wave = 0; Wave < Waves; ++Wave) {
    pthread_t Threads[Width];
    for (int I = 0; I < Width; ++I)
      REQUIRE(
          !pthread_create(&Threads[I], I % 2 ? &Small : NULL, worker, NULL));
    for (int I = 0; I < Width; ++I)
      pthread_join(Threads[I], NULL);
  }
}
