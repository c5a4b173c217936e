// Fibers grow hot on one thread, and then run at once on two others, where every
// call is one that the first thread already knows. No call is lost.
//
// RUN: %clang -O2 %s -o %t && %check --modes=profile %s %t
//
// The same when the compiler cannot know which call switches stacks, with callees
// that look for the position and callees that are handed their slot.
// RUN: for linkage in extern static; do \
// RUN:   %clang -O2 -DHIDDEN -DLINKAGE=$linkage %s -o %t; %check --modes=profile %s %t; done
//
// EXPECT: calls tick = 6200000
// EXPECT: calls burst = 2002

#include "TestProgram.h"

#include <ucontext.h>

struct Fiber {
  ucontext_t Context, Home;
  char Stack[1 << 16];
};

static struct Fiber Pair[2];
static long Ticks = 100;
static pthread_barrier_t Gate;

LEAF(tick)

#ifdef HIDDEN
NO_ROW __attribute__((noinline)) void hop(ucontext_t *From, ucontext_t *To) {
  swapcontext(From, To);
}
#define swapcontext hop
#else
#define LINKAGE
#endif

ROW LINKAGE void burst(void) {
  for (long I = 0; I < Ticks; ++I)
    tick();
}

ROW void fiber(int Index) {
  for (;;) {
    burst();
    swapcontext(&Pair[Index].Context, &Pair[Index].Home);
  }
}

ROW void resume(struct Fiber *Next) {
  swapcontext(&Next->Home, &Next->Context);
}

ROW void *adopter(void *Next) {
  pthread_barrier_wait(&Gate);
  resume(Next);
  return NULL;
}

int main(void) {
  for (int I = 0; I < 2; ++I) {
    getcontext(&Pair[I].Context);
    Pair[I].Context.uc_stack =
        (stack_t){.ss_sp = Pair[I].Stack, .ss_size = sizeof Pair[I].Stack};
    makecontext(&Pair[I].Context, (void (*)(void))fiber, 1, I);
  }
  for (int I = 0; I < 2000; ++I)
    resume(&Pair[I % 2]);
  Ticks = 3000000;
  pthread_barrier_init(&Gate, NULL, 2);
  pthread_t First = startThread(adopter, &Pair[0]);
  pthread_join(startThread(adopter, &Pair[1]), NULL);
  return pthread_join(First, NULL);
}
