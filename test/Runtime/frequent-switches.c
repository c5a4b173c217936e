// Perf events make each switch of threads dearer, so threads that do little but
// wake each other are sampled by the timer.
//
// Neither Windows nor qemu has perf events.
// UNSUPPORTED: emulator
// RUN: %clang -O2 %s -o %t && %t
// RUN: %ppprofiler report --format=json *.ppp | grep '"sampler": *"timer"'

#define _GNU_SOURCE
#include "TestProgram.h"

static int Pipes[2][2];

LEAF(step)

ROW void *answer(void *Side) {
  char Token = 0;
  for (int I = 0; I < 100000; ++I) {
    REQUIRE(write(Pipes[!Side][1], &Token, 1) == 1);
    for (int J = 0; J < 100; ++J)
      step();
    REQUIRE(read(Pipes[!!Side][0], &Token, 1) == 1);
  }
  return NULL;
}

int main(void) {
  stayOnThisCore();
  REQUIRE(pipe(Pipes[0]) == 0 && pipe(Pipes[1]) == 0);
  pthread_t Other = startThread(answer, Pipes);
  answer(NULL);
  pthread_join(Other, NULL);
}
