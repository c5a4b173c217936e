// Two timers interrupt probes, the runtime and each other's handlers, on the
// thread's stack or on another. The handlers call what they interrupt.
//
// Windows has no such signals.
// UNSUPPORTED: target-windows
// RUN: %clang -O0 %s -o %t && %check --modes=profile,off %s %t 150
// RUN: %clang -O2 %s -o %t && %check --modes=profile,off %s %t 150 altstack
// In an emulator, these modes make a handler last until the next signal.
// RUN: %if !emulator %{ env PPPROFILER_TRACE_SIZE=all %check --modes=trace,csv %s %t 60 altstack %} %else %{ true %}
//
// EXPECT: path main;done = 1

#include "TestProgram.h"

#include <sys/time.h>

static _Atomic long Handled;

LEAF(tick)
LEAF(done)
__attribute__((noinline)) void work(void) { tick(); }

ROW void handler(int Number) {
  work();
  ++Handled;
}

int main(int Argc, char **Argv) {
  static char Stack[1 << 16];
  const stack_t Alternate = {.ss_sp = Stack, .ss_size = sizeof Stack};
  if (Argc > 2)
    REQUIRE(sigaltstack(&Alternate, NULL) == 0);
  onSignal(SIGALRM, handler, SA_ONSTACK | SA_RESTART);
  onSignal(SIGUSR1, handler, SA_ONSTACK | SA_RESTART);

  const struct itimerval Often = {{0, 150}, {0, 150}};
  const struct itimerspec AlsoOften = {{0, 170000}, {0, 170000}};
  struct sigevent Event = {.sigev_notify = SIGEV_SIGNAL,
                           .sigev_signo = SIGUSR1};
  timer_t Timer;
  REQUIRE(timer_create(CLOCK_MONOTONIC, &Event, &Timer) == 0);
  timer_settime(Timer, 0, &AlsoOften, NULL);
  setitimer(ITIMER_REAL, &Often, NULL);
  long Calls = callForMs(work, atoi(Argv[1]));
  onSignal(SIGALRM, SIG_IGN, 0);
  onSignal(SIGUSR1, SIG_IGN, 0);

  done();
  REQUIRE(Handled > 0);
  printf("EXPECT: calls handler = %ld\n", Handled);
  printf("EXPECT: calls work = %ld\n", Calls + Handled);
  printf("EXPECT: calls tick = %ld\n", Calls + Handled);
}
