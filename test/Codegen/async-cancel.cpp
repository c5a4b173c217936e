// A thread is cancelled at any instruction. Functions that have a cleanup only
// for their probes must not turn that into std::terminate.
//
// Under Wine, a plain build crashes too.
// UNSUPPORTED: target-windows
// RUN: %clangxx -O0 %s -o %t && %check --modes=profile,trace,off %s %t
// RUN: %clangxx -O2 %s -o %t && %check --modes=profile,trace,off %s %t
//
// EXPECT: path spin = 40

#include "TestProgram.h"

#include <semaphore.h>

LEAF(tick)

static void (*volatile MayThrow)() = tick;
static sem_t Spinning;

ROW void step() { MayThrow(); }

ROW void *spin(void *) {
  pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, nullptr);
  sem_post(&Spinning);
  for (;;)
    step();
}

int main() {
  sem_init(&Spinning, 0, 0);
  for (int I = 0; I < 40; ++I) {
    const pthread_t Thread = startThread(spin, nullptr);
    sem_wait(&Spinning);
    usleep(300);
    pthread_cancel(Thread);
    pthread_join(Thread, nullptr);
  }
}
