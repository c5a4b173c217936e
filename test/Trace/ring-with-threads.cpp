// Threads share a small ring while they throw and jump out of deep stacks. What
// is left is properly nested, and a thread that slept through it all is whole.
//
// RUN: %clangxx -O2 %s -o %t && env PPPROFILER_TRACE_SIZE=1M %check --modes=trace %s %t
//
// EXPECT: path worker;landed = 100..
// EXPECT: path *dive*;landed = 0
// EXPECT: path *landed;* = 0
// EXPECT: path dive* = 0
// EXPECT: path main;woke = 1
// EXPECT: total worker = ..4*wall
// EXPECT: kb = ..2048

#include "TestProgram.h"

#include <csetjmp>

LEAF(landed)
LEAF(woke)

ROW void dive(int Depth, jmp_buf *Target) {
  if (Depth > 0)
    dive(Depth - 1, Target);
  else if (Target)
    longjmp(*Target, 1);
  else
    throw 1;
}

ROW void *worker(void *) {
  for (volatile int I = 0; I < 3000; I = I + 1) {
    jmp_buf Target;
    try {
      if (!setjmp(Target))
        dive(I % 40, I % 8 ? &Target : nullptr);
    } catch (int) {
      EFFECT();
    }
    landed();
  }
  return nullptr;
}

int main() {
  pthread_t Threads[4];
  for (pthread_t &Thread : Threads)
    Thread = startThread(worker, nullptr);
  for (const pthread_t Thread : Threads)
    pthread_join(Thread, nullptr);
  woke();
}
