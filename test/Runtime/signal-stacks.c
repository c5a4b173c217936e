// A sample never runs on a stack that may be too small, and the program finds
// its signal stack as it left it.
//
// Windows has no such signals.
// UNSUPPORTED: target-windows
// RUN: gcc -fPIC -shared %S/Inputs/Library.c -o library.so
// RUN: %clang -O2 %s $PWD/library.so -Wl,-z,now -o %t
// RUN: for how in tiny-fiber large-then-tiny-fiber usual unseen-disable \
// RUN:     unnoticed own-handler kept-frames; do \
// RUN:   %check --modes=profile --label=SAMPLED %s %t $how || exit 1; \
// RUN: done
// RUN: %check --modes=profile %s %t least
//
// EXPECT: calls early = 5000
// EXPECT-SAMPLED: self late = 30..
// EXPECT-SAMPLED: warnings = 0

#define _GNU_SOURCE
#include "TestProgram.h"

#include <sys/mman.h>
#include <sys/syscall.h>
#include <ucontext.h>

int librarySigaltstack(const stack_t *New, stack_t *Old);

LEAF(early)

ROW void late(void) {
  for (int I = 0; I < 300; ++I)
    EFFECT();
}

/// With nothing that can be written below it.
NO_ROW static stack_t guardedStack(size_t Size) {
  enum { Guard = 1 << 16 };
  char *Pages =
      mmap(NULL, Guard + Size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  REQUIRE(mprotect(Pages + Guard, Size, PROT_READ | PROT_WRITE) == 0);
  return (stack_t){.ss_sp = Pages + Guard, .ss_size = Size};
}

NO_ROW static stack_t setSignalStack(size_t Size) {
  stack_t Stack = guardedStack(Size);
  REQUIRE(librarySigaltstack(&Stack, NULL) == 0);
  return Stack;
}

NO_ROW static void spin(void) {
  for (long I = 0; I < 200000000; ++I)
    EFFECT();
}

NO_ROW static void spinOnTinyStack(void) {
  ucontext_t Home, Fiber;
  getcontext(&Fiber);
  Fiber.uc_stack = guardedStack(512);
  Fiber.uc_link = &Home;
  makecontext(&Fiber, spin, 0);
  swapcontext(&Home, &Fiber);
}

NO_ROW static void requireNoSignalStack(void) {
  stack_t Seen;
  REQUIRE(librarySigaltstack(NULL, &Seen) == 0);
  REQUIRE(Seen.ss_flags == SS_DISABLE && !Seen.ss_sp && !Seen.ss_size);
}

NO_ROW static void useMuchStack(int Number) {
  volatile char Buffer[200000];
  for (size_t I = 0; I < sizeof Buffer; I += 512)
    Buffer[I] = 1;
}

/// As coroutine libraries do that get their stacks from sigaltstack.
NO_ROW static void keepFramesOnSignalStack(void) {
  stack_t Stack = guardedStack(2 * SIGSTKSZ);
  volatile char *Top = (char *)Stack.ss_sp + Stack.ss_size - 1024;
  int Spoilt = 0;
  for (Deadline End = afterCpuMs(200); isBefore(&End);) {
    for (int I = 0; I < 1024; ++I)
      Top[I] = 'x';
    REQUIRE(librarySigaltstack(&Stack, NULL) == 0);
    for (int I = 0; I < 20000; ++I)
      EFFECT();
    REQUIRE(librarySigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL) == 0);
    for (int I = 0; I < 1024; ++I)
      Spoilt |= Top[I] != 'x';
  }
  REQUIRE(!Spoilt);
}

int main(int Argc, char **Argv) {
  for (int I = 0; I < 5000; ++I)
    early();
  const char *How = Argv[1];
  if (same(How, "tiny-fiber")) {
    spinOnTinyStack();
  } else if (same(How, "large-then-tiny-fiber")) {
    setSignalStack(65536);
    spinOnTinyStack();
  } else if (same(How, "usual")) {
    stack_t Set = setSignalStack(SIGSTKSZ), Seen;
    REQUIRE(sigaltstack(NULL, &Seen) == 0 && Seen.ss_sp == Set.ss_sp);
  } else if (same(How, "least")) {
    setSignalStack(2048);
  } else if (same(How, "unseen-disable")) {
    syscall(SYS_sigaltstack, &(stack_t){.ss_flags = SS_DISABLE}, NULL);
    spin();
    spinOnTinyStack();
  } else if (same(How, "unnoticed")) {
    requireNoSignalStack();
    pid_t Child = fork();
    if (Child == 0) {
      requireNoSignalStack();
      _exit(0);
    }
    awaitSuccess(Child);
  } else if (same(How, "own-handler")) {
    onSignal(SIGUSR1, useMuchStack, SA_ONSTACK);
    raise(SIGUSR1);
  } else {
    keepFramesOnSignalStack();
  }
  // A loop that reads the processor time can be scheduled between all ticks.
  for (int I = 0; I < 2000000; ++I)
    late();
}
