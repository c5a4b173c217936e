// No sample touches the program's signal stack, and the program's handlers run
// where they would with stock clang, with as much room.
//
// Windows has no such signals.
// UNSUPPORTED: target-windows
// RUN: %stock_clang -O2 -D_FORTIFY_SOURCE=2 %s -o stock
// RUN: %clang -O2 -D_FORTIFY_SOURCE=2 %s -o dynamic
// RUN: %clang -O2 %s -static -o static
// RUN: %clang -O2 -D_FORTIFY_SOURCE=2 %s -Dmain=libraryMain -fPIC -shared -o test.so
// RUN: %stock_clang %S/Inputs/Host.c $PWD/test.so -o host
// RUN: ./stock
// RUN: for program in dynamic static host; do \
// RUN:   %check --modes=profile %s $PWD/$program; \
// RUN: done
// RUN: env PPPROFILER_SAMPLING=timer ./dynamic
//
// These jump where the runtime cannot see it.
// RUN: for flag in -static -fno-plt; do \
// RUN:   %clang -O2 -D_FORTIFY_SOURCE=2 $flag %s -o fortified; ./fortified jump; \
// RUN: done
//
// EXPECT: calls step = 2000..
// EXPECT: warnings = 0

#define _GNU_SOURCE
#include "TestProgram.h"

#include <execinfo.h>
#include <setjmp.h>
#include <stdint.h>
#include <sys/mman.h>

enum { Size = 1 << 16 };

ROW void step(void) {
  for (int I = 0; I < 300; ++I)
    EFFECT();
}

NO_ROW static void setStack(void *Start) {
  stack_t Stack = {Start, Start ? 0 : SS_DISABLE, Start ? Size : 0};
  REQUIRE(sigaltstack(&Stack, NULL) == 0);
}

/// With nothing that can be written below it.
NO_ROW static char *mapStack(void) {
  char *Pages =
      mmap(NULL, 2 * Size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  REQUIRE(mprotect(Pages + Size, Size, PROT_READ | PROT_WRITE) == 0);
  return Pages + Size;
}

LEAF(nothing)
ROW void ignore(int Number) { nothing(); }

ROW void reuseFreedStack(void) {
  volatile char Local[Size];
  onSignal(SIGUSR1, ignore, SA_ONSTACK);
  setStack((char *)Local);
  raise(SIGUSR1);
  for (int I = 0; I < Size; ++I)
    Local[I] = 7;
  callForMs(step, 30);
  for (int I = 0; I < Size; ++I)
    REQUIRE(Local[I] == 7);
  setStack(NULL);
}

static size_t FrameSize;

ROW void useStack(int Number) {
  volatile char Buffer[FrameSize];
  for (size_t I = FrameSize; I >= 512; I -= 512)
    Buffer[I - 1] = 1;
}

ROW void *useThreadsStack(void *Unused) {
  callForMs(step, 10);
  raise(SIGUSR1);
  return NULL;
}

ROW void haveThreadsStack(void) {
  FrameSize = 20 << 20;
  onSignal(SIGUSR1, useStack, SA_ONSTACK);
  pthread_attr_t Attributes;
  pthread_attr_init(&Attributes);
  pthread_attr_setstacksize(&Attributes, 24 << 20);
  pthread_t Thread;
  REQUIRE(pthread_create(&Thread, &Attributes, useThreadsStack, NULL) == 0);
  pthread_join(Thread, NULL);
}

static char *Stack;
static uintptr_t Frames[NSIG];

NO_ROW static void inspect(int Number, siginfo_t *Info, void *Context) {
  Frames[Number] = (uintptr_t)__builtin_frame_address(0);
  REQUIRE(Frames[Number] - (uintptr_t)Stack < Size);
  REQUIRE((uintptr_t)Context - (uintptr_t)Stack < Size);
  REQUIRE(Info->si_signo == Number && Info->si_pid == getpid());
  stack_t Seen;
  REQUIRE(sigaltstack(NULL, &Seen) == 0);
  REQUIRE(Seen.ss_sp == Stack && Seen.ss_flags == SS_ONSTACK);
  REQUIRE(sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL) == -1);
  if (Number == SIGALRM)
    raise(SIGUSR1);
  // Samples meanwhile overwrite the frame that the kernel had made.
  callForMs(step, 5);
  void *Callers[16];
  REQUIRE(backtrace(Callers, 16) > 3);
}

ROW void runOnAskedStack(void) {
  // The first call loads the unwinder.
  void *Caller;
  backtrace(&Caller, 1);
  setStack(Stack = mapStack());
  struct sigaction Action = {.sa_sigaction = inspect,
                             .sa_flags = SA_SIGINFO | SA_ONSTACK};
  sigaction(SIGUSR1, &Action, NULL);
  sigaction(SIGUSR2, &Action, NULL);
  sigaction(SIGALRM, &Action, NULL);
  raise(SIGALRM);
  REQUIRE(Frames[SIGUSR1] && Frames[SIGUSR1] < Frames[SIGALRM]);

  sigset_t Both;
  sigemptyset(&Both);
  sigaddset(&Both, SIGUSR1);
  sigaddset(&Both, SIGUSR2);
  sigprocmask(SIG_BLOCK, &Both, NULL);
  raise(SIGUSR1);
  raise(SIGUSR2);
  sigprocmask(SIG_UNBLOCK, &Both, NULL);
  REQUIRE(Frames[SIGUSR2] && Frames[SIGUSR2] < Frames[SIGUSR1]);
}

static volatile int Ticks;

ROW void clobberVectors(int Number) {
  volatile double Value = 3;
  for (int I = 0; I < 100000; ++I)
    Value = Value * 1.0001 + I;
  ++Ticks;
}

ROW void keepVectorRegisters(void) {
  onSignal(SIGALRM, clobberVectors, SA_ONSTACK);
  ualarm(2000, 2000);
  double Sum = 0;
  long Rounds = 0;
  for (; Ticks < 20; ++Rounds)
    Sum += 1;
  ualarm(0, 0);
  REQUIRE(Sum == Rounds);
}

static sigjmp_buf Recovery;

ROW void recover(int Number) { siglongjmp(Recovery, 1); }

ROW void faultAndRecover(void) {
  if (!sigsetjmp(Recovery, 1))
    *(volatile char *)(Stack - 1) = 0;
}

/// Fortified glibc allows a jump to a lower address only from a signal stack.
ROW void jumpDownFromHandler(void) {
  char Local[Size];
  setStack(Local);
  onSignal(SIGSEGV, recover, SA_ONSTACK);
  for (int I = 0; I < 3; ++I)
    faultAndRecover();
  setStack(NULL);
}

ROW void seeOwnActions(void) {
  struct sigaction Seen;
  onSignal(SIGUSR1, ignore, SA_ONSTACK | SA_RESETHAND);
  sigaction(SIGUSR1, NULL, &Seen);
  REQUIRE(Seen.sa_handler == ignore && !(Seen.sa_flags & SA_SIGINFO));
  raise(SIGUSR1);
  sigaction(SIGUSR1, NULL, &Seen);
  REQUIRE(Seen.sa_handler == SIG_DFL && !(Seen.sa_flags & SA_SIGINFO));
  onSignal(SIGUSR1, ignore, SA_ONSTACK);
  REQUIRE(signal(SIGUSR1, SIG_DFL) == ignore);
  REQUIRE(signal(SIGBUS, SIG_DFL) == SIG_DFL);
  REQUIRE(signal(SIGIO, SIG_DFL) == SIG_DFL);

  onSignal(SIGUSR1, ignore, SA_ONSTACK);
  pid_t Child = vfork();
  if (Child == 0) {
    onSignal(SIGUSR1, recover, SA_ONSTACK);
    _exit(0);
  }
  awaitSuccess(Child);
  raise(SIGUSR1);
}

int main(int Argc, char **Argv) {
  callForMs(step, 10);
  if (Argc > 1) {
    Stack = mapStack();
    jumpDownFromHandler();
    return 0;
  }
  reuseFreedStack();
  haveThreadsStack();
  runOnAskedStack();
  keepVectorRegisters();
  jumpDownFromHandler();
  seeOwnActions();
  return 0;
}
