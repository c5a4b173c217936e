// Fibers switch in nested calls, wander between two threads that run at once,
// and some are abandoned. Every call is counted, and the scheduler's calls stay
// its own.
//
// RUN: %clang -O0 %s -o %t && %check --modes=profile,trace,off %s %t
// RUN: %clang -O2 %s -o %t && %check --modes=profile,trace,off %s %t
//
// EXPECT: calls fiber = 8
// EXPECT: calls step = 4000
// EXPECT: calls tick = 1600000
// EXPECT: path scheduler;between = 4000
// EXPECT-PROFILE: kb = ..2048

#include "TestProgram.h"

#include <ucontext.h>

enum { Fibers = 8, Turns = 500, StackSize = 1 << 16 };

struct Fiber {
  ucontext_t Context;
  ucontext_t *Scheduler;
  char Stack[StackSize];
};

static struct Fiber All[Fibers];
static pthread_barrier_t Turn;

LEAF(tick)
LEAF(between)

ROW void step(struct Fiber *Self) {
  for (int I = 0; I < 400; ++I)
    tick();
  swapcontext(&Self->Context, Self->Scheduler);
}

ROW void fiber(int Index) {
  for (;;)
    step(&All[Index]);
}

ROW void *scheduler(void *Second) {
  ucontext_t Here;
  for (int Round = 0; Round < Turns; ++Round) {
    for (int I = (Round + !!Second) % 2; I < Fibers; I += 2) {
      All[I].Scheduler = &Here;
      swapcontext(&Here, &All[I].Context);
      between();
    }
    pthread_barrier_wait(&Turn);
  }
  return NULL;
}

int main(void) {
  for (int I = 0; I < Fibers; ++I) {
    getcontext(&All[I].Context);
    All[I].Context.uc_stack =
        (stack_t){.ss_sp = All[I].Stack, .ss_size = StackSize};
    makecontext(&All[I].Context, (void (*)(void))fiber, 1, I);
  }
  pthread_barrier_init(&Turn, NULL, 2);
  pthread_t First = startThread(scheduler, NULL);
  pthread_join(startThread(scheduler, All), NULL);
  pthread_join(First, NULL);
}
