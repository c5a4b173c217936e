// How Linux is called, and calls back, on x86-64.

#ifndef PPPROFILER_OS_LINUX_X86_64_KERNEL_H
#define PPPROFILER_OS_LINUX_X86_64_KERNEL_H

#include "os/Sample.h"
#include "support/Numbers.h"

#include <ucontext.h>

namespace ppprofiler::rt::os {

inline constexpr char VdsoClockSymbol[] = "__vdso_clock_gettime";
inline constexpr char CycleCounterSource[] = "tsc\n";
/// Of a kernel that does not tell: that with the state of AVX-512.
inline constexpr size_t LargestOldSignalFrame = 3584;

/// Indirect branches are checked in a whole process, not page by page.
inline constexpr struct {
  uint32_t Property = 0;
  uint32_t Bit = 0;
  int Protection = 0;
} GuardedPages;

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
  static constexpr uint8_t InDwarfOrder[arch::RegisterCount] = {
      REG_RAX, REG_RDX, REG_RCX, REG_RBX, REG_RSI, REG_RDI,
      REG_RBP, REG_RSP, REG_R8,  REG_R9,  REG_R10, REG_R11,
      REG_R12, REG_R13, REG_R14, REG_R15, REG_RIP};
  Registers Saved;
  Saved.ProgramCounter = Context.uc_mcontext.gregs[REG_RIP];
  for (unsigned I = 0; I < arch::RegisterCount; ++I)
    Saved.Values[I] = Context.uc_mcontext.gregs[InDwarfOrder[I]];
  return Saved;
}

// A signal's frame holds a return address, the context, the signal's details,
// and the vector registers.

/// Below the stack pointer, and not to be overwritten.
inline constexpr uintptr_t RedZone = 128;
inline constexpr uintptr_t SignalFrameAlignment = 64;

inline ucontext_t &contextIn(uintptr_t Frame) {
  return *pointerAt<ucontext_t>(Frame + sizeof(uintptr_t));
}

/// Whether a handler that was entered with these was called by the kernel.
inline bool isSignalFrame(uintptr_t Frame, const void *, const void *Context) {
  return Context == &contextIn(Frame);
}

/// For the context of a frame that has been copied.
inline void shiftPointers(ucontext_t &Copy, intptr_t Distance) {
  auto *&Vectors = Copy.uc_mcontext.fpregs;
  if (Vectors)
    Vectors = pointerAt<_libc_fpstate>(addressOf(Vectors) + Distance);
}

/// For a handler that was interrupted at its entry, and whose frame has moved.
inline void shiftEntryRegisters(ucontext_t &Interrupted, intptr_t Distance) {
  Interrupted.uc_mcontext.gregs[REG_RSP] += Distance;
  Interrupted.uc_mcontext.gregs[REG_RSI] += Distance;
  Interrupted.uc_mcontext.gregs[REG_RDX] += Distance;
}

} // namespace ppprofiler::rt::os

#endif
