// How Linux is called, and calls back, on x86-64.

#ifndef PPPROFILER_OS_LINUX_X86_64_KERNEL_H
#define PPPROFILER_OS_LINUX_X86_64_KERNEL_H

#include "os/CpuTimer.h"

#include <ucontext.h>

namespace ppprofiler::rt::os {

inline constexpr char VdsoClockSymbol[] = "__vdso_clock_gettime";

inline intptr_t rawSyscall(intptr_t Number, intptr_t A = 0, intptr_t B = 0,
                           intptr_t C = 0, intptr_t D = 0, intptr_t E = 0,
                           intptr_t F = 0) {
  register intptr_t R10 asm("r10") = D;
  register intptr_t R8 asm("r8") = E;
  register intptr_t R9 asm("r9") = F;
  asm volatile("syscall"
               : "+a"(Number)
               : "D"(A), "S"(B), "d"(C), "r"(R10), "r"(R8), "r"(R9)
               : "rcx", "r11", "memory");
  return Number;
}

inline Registers registersOf(const ucontext_t &Context) {
  const greg_t *Saved = Context.uc_mcontext.gregs;
  return {static_cast<uintptr_t>(Saved[REG_RIP]),
          static_cast<uintptr_t>(Saved[REG_RSP]),
          static_cast<uintptr_t>(Saved[REG_RBP]), 0};
}

/// Where a signal handler returns to.
extern "C" void ppprofilerSignalReturn();

} // namespace ppprofiler::rt::os

#endif
