// No sample falls due inside a system call, where it would decide whether the
// call is restarted, or end it with none of the program's handlers run.
//
// Windows has no such signals, and an emulator's system calls are user code.
// UNSUPPORTED: emulator
// RUN: %clang -O2 %s -o %t
// RUN: for source in on timer 10000; do \
// RUN:   PPPROFILER_SAMPLING=$source %check --modes=profile %s %t; \
// RUN: done
//
// EXPECT: calls awaitSignal = 20000..

#define _GNU_SOURCE
#include "TestProgram.h"

#include <poll.h>

static volatile sig_atomic_t Handled;

NO_ROW static void note(int Number) { Handled = 1; }

ROW void awaitSignal(int UsesPoll) {
  sigset_t None;
  sigemptyset(&None);
  Handled = 0;
  // The kernel delivers a signal for the thread before one for the process.
  kill(getpid(), SIGUSR1);
  REQUIRE((UsesPoll ? ppoll(NULL, 0, NULL, &None) : sigsuspend(&None)) == -1);
  REQUIRE(Handled);
}

int main(void) {
  sigset_t Held;
  sigemptyset(&Held);
  sigaddset(&Held, SIGUSR1);
  sigprocmask(SIG_BLOCK, &Held, NULL);
  onSignal(SIGUSR1, note, 0);
  long End = cpuMs() + 400;
  for (int I = 0; I < 20000 || I % 1000 || cpuMs() < End; ++I)
    awaitSignal(I % 2);
}
