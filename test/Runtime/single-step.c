// A tracer that steps through timed calls and waits never finds the thread in
// the vDSO, unless the program itself goes there. Nor is it held up by samples,
// or by what the first call of a library function sets up.
//
// Only x86 shows a thread that it is stepped.
// REQUIRES: target-x86_64
// RUN: %clang -O2 %s -o %t && %check --modes=profile %s %t
//
// RUN: %if gdb %{ gdb -nx -batch -ex 'break main' -ex run \
// RUN:   -ex "break *'ppprofiler::rt::arch::isSingleStepped()'" -ex continue \
// RUN:   -ex stepi -ex backtrace -ex stepi -ex backtrace %t | FileCheck %s %}
// CHECK-COUNT-2: #{{[1-9].*}} in main ()
//
// EXPECT: path main;stepped;handle = 3
// EXPECT: path main;stepped;nap = 1

#include "TestProgram.h"

#include <elf.h>
#include <poll.h>
#include <sys/auxv.h>
#include <sys/prctl.h>
#include <sys/ptrace.h>
#include <sys/user.h>

static pid_t Child;
static volatile long IsDone;

LEAF(handle)

ROW void nap(void) { usleep(1000); }

ROW void stepped(void) {
  for (int I = 0; I < 3; ++I)
    handle();
  nap();
}

NO_ROW static struct user_regs_struct registers(void) {
  struct user_regs_struct All;
  REQUIRE(ptrace(PTRACE_GETREGS, Child, NULL, &All) == 0);
  return All;
}

NO_ROW static int isInVdso(void) {
  const char *Start = (const char *)getauxval(AT_SYSINFO_EHDR);
  const Elf64_Phdr *Code =
      (const Elf64_Phdr *)(Start + ((const Elf64_Ehdr *)Start)->e_phoff);
  return registers().rip - (size_t)Start < Code->p_memsz;
}

/// Passes a signal on, and returns the next one, or 0 for a plain step.
NO_ROW static int resume(enum __ptrace_request How, int Signal) {
  int Status = 0;
  REQUIRE(ptrace(How, Child, NULL, (long)Signal) == 0);
  REQUIRE(waitpid(Child, &Status, 0) == Child && WIFSTOPPED(Status));
  return WSTOPSIG(Status) == SIGTRAP ? 0 : WSTOPSIG(Status);
}

/// Until the child raises SIGSTOP.
NO_ROW static long countStepsInVdso(void) {
  long Steps = 0;
  for (int Signal = 0; (Signal = resume(PTRACE_SINGLESTEP, Signal)) != SIGSTOP;)
    Steps += isInVdso();
  return Steps;
}

NO_ROW static long countSteps(void) {
  long Steps = 0;
  for (int Signal = 0; (Signal = resume(PTRACE_SINGLESTEP, Signal)) != SIGSTOP;)
    ++Steps;
  return Steps;
}

NO_ROW static long countStepsOfSample(void) {
  int Signal = resume(PTRACE_CONT, 0);
  size_t Stack = registers().rsp;
  long Steps = 0;
  do {
    Signal = resume(PTRACE_SINGLESTEP, Signal);
    ++Steps;
  } while (registers().rsp != Stack);
  return Steps;
}

int main(void) {
  Child = fork();
  if (Child == 0) {
    REQUIRE(prctl(PR_SET_PDEATHSIG, SIGKILL) == 0);
    REQUIRE(ptrace(PTRACE_TRACEME, 0, NULL, NULL) == 0);
    raise(SIGSTOP);
    stepped();
    raise(SIGSTOP);
    struct timespec Now;
    clock_gettime(CLOCK_MONOTONIC_COARSE, &Now);
    raise(SIGSTOP);
    poll(NULL, 0, 1);
    raise(SIGSTOP);
    while (!IsDone)
      ;
    return 0;
  }
  REQUIRE(waitpid(Child, NULL, 0) == Child);
  REQUIRE(countStepsInVdso() == 0);
  REQUIRE(countStepsInVdso() > 0);
  REQUIRE(countSteps() < 10000);
  REQUIRE(countStepsOfSample() < 200);
  REQUIRE(ptrace(PTRACE_POKEDATA, Child, &IsDone, 1L) == 0);
  REQUIRE(ptrace(PTRACE_DETACH, Child, NULL, NULL) == 0);
  awaitSuccess(Child);
}
