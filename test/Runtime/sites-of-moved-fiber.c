// A fiber that goes on in another thread keeps the counts of its sites and loops.
//
// UNSUPPORTED: target-windows
// RUN: for flags in -O0 -O2 '-O2 %light'; do \
// RUN:   %clang $flags %s -o %t; %check --modes=profile %s %t; done
//
// EXPECT: calls leaf = 7000
// EXPECT: site travel>leaf = 7000
// EXPECT: iterations travel = 7000..7002

#include "TestProgram.h"

#include <ucontext.h>

LEAF(leaf)

static ucontext_t Fiber, Host;
static volatile int Thousand = 1000;

ROW static void travel(void) {
  for (int I = 3 * Thousand; I > 0; --I)
    leaf();
  swapcontext(&Fiber, &Host);
  for (int I = 4 * Thousand; I > 0; --I)
    leaf();
}

ROW static void *resume(void *Unused) {
  swapcontext(&Host, &Fiber);
  return NULL;
}

int main(void) {
  static char Stack[1 << 18];
  getcontext(&Fiber);
  Fiber.uc_stack = (stack_t){.ss_sp = Stack, .ss_size = sizeof Stack};
  Fiber.uc_link = &Host;
  makecontext(&Fiber, travel, 0);
  resume(NULL);
  pthread_join(startThread(resume, NULL), NULL);
}
