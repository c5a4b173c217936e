// A handler with SA_ONSTACK, in a thread that has set no signal stack, may set
// one.
//
// Windows has no such signals.
// UNSUPPORTED: target-windows
// RUN: %clang -O2 %s -o %t && %check %s %t
//
// EXPECT: calls handle = 1

#include "TestProgram.h"

#include <signal.h>

static char Space[1 << 16];

ROW void handle(int Signal) {
  stack_t Own = {.ss_sp = Space, .ss_size = sizeof Space};
  stack_t Old;
  REQUIRE(sigaltstack(&Own, &Old) == 0 && Old.ss_flags == SS_DISABLE);
}

int main(void) {
  struct sigaction Action = {.sa_handler = handle, .sa_flags = SA_ONSTACK};
  sigaction(SIGUSR1, &Action, NULL);
  return raise(SIGUSR1);
}
