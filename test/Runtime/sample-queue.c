// The signals of perf events are queued, and the kernel sends a fatal SIGIO for
// one that does not fit. None of that reaches the program, and neither do the
// events' descriptors.
//
// Neither Windows nor qemu has perf events.
// UNSUPPORTED: emulator
// RUN: %clang -O2 %s -o %t
// RUN: %stock_clang -O2 %s -o stock
// RUN: for how in full full-blocked raw-blocked raw-reset raw-stack descriptors no-descriptors; do \
// RUN:   %t $how; \
// RUN: done
// RUN: %t exec ./stock
// RUN: %t exec ./stock raw
// RUN: %t own-sigio || test $? = 157

#define _GNU_SOURCE
#include "TestProgram.h"

#include <fcntl.h>
#include <stdint.h>
#include <sys/resource.h>
#include <sys/syscall.h>

ROW void step(void) {
  for (int I = 0; I < 300; ++I)
    EFFECT();
}

/// Unlike glibc, it takes in the two signals that glibc keeps for itself.
NO_ROW static void setRawMask(uint64_t Mask) {
  REQUIRE(syscall(SYS_rt_sigprocmask, SIG_SETMASK, &Mask, 0, 8) == 0);
}

NO_ROW static void limit(int Resource, rlim_t Value) {
  REQUIRE(setrlimit(Resource, &(struct rlimit){Value, Value}) == 0);
}

NO_ROW static int takeAllPending(void) {
  uint64_t All = ~0ULL;
  int Count = 0;
  while (syscall(SYS_rt_sigtimedwait, &All, 0, &(struct timespec){0, 0}, 8) > 0)
    ++Count;
  return Count;
}

static volatile int Busy = 3;

ROW void *compute(void *Unused) {
  callForMs(step, 100);
  __atomic_sub_fetch(&Busy, 1, __ATOMIC_RELAXED);
  // The end of a thread is another matter.
  for (;;)
    pause();
}

ROW void expectLowestDescriptor(void) {
  int Lowest = dup(2);
  close(Lowest);
  for (int I = Busy; I > 0; --I)
    startThread(compute, NULL);
  while (Busy) {
    REQUIRE(dup(2) == Lowest);
    REQUIRE(close(Lowest) == 0);
    REQUIRE(close(Lowest) == -1);
  }
}

int main(int Argc, char **Argv) {
  const char *How = Argv[1];
  if (same(How, "unblock")) {
    setRawMask(0);
    return 0;
  }
  callForMs(step, 20);
  if (same(How, "full")) {
    limit(RLIMIT_SIGPENDING, 0);
    callForMs(step, 50);
  } else if (same(How, "full-blocked")) {
    sigset_t Signals;
    sigfillset(&Signals);
    sigprocmask(SIG_BLOCK, &Signals, NULL);
    limit(RLIMIT_SIGPENDING, 0);
    callForMs(step, 50);
    sigprocmask(SIG_UNBLOCK, &Signals, NULL);
  } else if (same(How, "raw-blocked")) {
    setRawMask(~0ULL);
    callForMs(step, 200);
    // A batch of each event, and the timer.
    REQUIRE(takeAllPending() <= 64 + 32 + 1);
  } else if (same(How, "raw-reset")) {
    uint64_t Default[4] = {0};
    for (int Number = 1; Number < NSIG; ++Number)
      syscall(SYS_rt_sigaction, Number, Default, NULL, 8);
    callForMs(step, 20);
  } else if (same(How, "raw-stack")) {
    static char Least[2048];
    syscall(SYS_sigaltstack, &(stack_t){Least, 0, sizeof Least}, NULL);
    callForMs(step, 20);
  } else if (same(How, "exec")) {
    setRawMask(~0ULL);
    callForMs(step, 20);
    char *Words[] = {Argv[2], "unblock", NULL};
    if (Argc > 3)
      syscall(SYS_execve, Argv[2], Words, environ);
    else
      execv(Argv[2], Words);
    return 1;
  } else if (same(How, "own-sigio")) {
    int Pipe[2];
    REQUIRE(pipe(Pipe) == 0 && fcntl(Pipe[0], F_SETOWN, getpid()) == 0);
    REQUIRE(fcntl(Pipe[0], F_SETFL, O_ASYNC) == 0);
    REQUIRE(write(Pipe[1], "", 1) == 1);
    return 1;
  } else if (same(How, "descriptors")) {
    expectLowestDescriptor();
  } else {
    limit(RLIMIT_NOFILE, 0);
    callForMs(step, 50);
  }
}
