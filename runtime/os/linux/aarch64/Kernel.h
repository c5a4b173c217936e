// How Linux is called, and calls back, on AArch64.

#ifndef PPPROFILER_OS_LINUX_AARCH64_KERNEL_H
#define PPPROFILER_OS_LINUX_AARCH64_KERNEL_H

#include "os/Sample.h"
#include "support/Numbers.h"

#include <ucontext.h>

namespace ppprofiler::rt::os {

inline constexpr char VdsoClockSymbol[] = "__kernel_clock_gettime";
inline constexpr char CycleCounterSource[] = "arch_sys_counter\n";
/// Of a kernel that does not tell: it has no SVE state to save.
inline constexpr size_t LargestOldSignalFrame = 5120;

/// GNU_PROPERTY_AARCH64_FEATURE_1_AND, its bit for BTI, and PROT_BTI.
inline constexpr struct {
  uint32_t Property = 0xc0000000;
  uint32_t Bit = 1;
  int Protection = 0x10;
} GuardedPages;

inline intptr_t rawSyscall(intptr_t Number, intptr_t A = 0, intptr_t B = 0,
                           intptr_t C = 0, intptr_t D = 0, intptr_t E = 0,
                           intptr_t F = 0) {
  register intptr_t X8 asm("x8") = Number;
  register intptr_t X0 asm("x0") = A;
  register intptr_t X1 asm("x1") = B;
  register intptr_t X2 asm("x2") = C;
  register intptr_t X3 asm("x3") = D;
  register intptr_t X4 asm("x4") = E;
  register intptr_t X5 asm("x5") = F;
  asm volatile("svc #0"
               : "+r"(X0)
               : "r"(X8), "r"(X1), "r"(X2), "r"(X3), "r"(X4), "r"(X5)
               : "memory");
  return X0;
}

inline Registers registersOf(const ucontext_t &Context) {
  Registers Saved;
  Saved.ProgramCounter = Context.uc_mcontext.pc;
  for (unsigned I = 0; I < arch::StackPointerRegister; ++I)
    Saved.Values[I] = Context.uc_mcontext.regs[I];
  Saved.Values[arch::StackPointerRegister] = Context.uc_mcontext.sp;
  return Saved;
}

// A signal's frame holds the signal's details, the context with its records,
// and a copy of the interrupted x29 and x30, to which x29 points.

/// Below the stack pointer, and not to be overwritten.
inline constexpr uintptr_t RedZone = 0;
inline constexpr uintptr_t SignalFrameAlignment = 16;

inline ucontext_t &contextIn(uintptr_t Frame) {
  constexpr uintptr_t DetailsSize = 128;
  return *pointerAt<ucontext_t>(Frame + DetailsSize);
}

/// Whether a handler that was entered with these was called by the kernel.
inline bool isSignalFrame(uintptr_t Frame, const void *Details,
                          const void *Context) {
  return addressOf(Details) == Frame && Context == &contextIn(Frame);
}

/// For the context of a frame that has been copied.
inline void shiftPointers(ucontext_t &Copy, intptr_t Distance) {
  // The kernel's extra_context, which leads to the records that did not fit.
  constexpr uint32_t ExtraMagic = 0x45585401;
  struct Record {
    uint32_t Magic;
    uint32_t Size;
    uint64_t Rest;
  };
  for (auto *Each = reinterpret_cast<Record *>(Copy.uc_mcontext.__reserved);
       Each->Size; Each = pointerAt<Record>(addressOf(Each) + Each->Size))
    if (Each->Magic == ExtraMagic)
      Each->Rest += Distance;
}

/// For a handler that was interrupted at its entry, and whose frame has moved.
inline void shiftEntryRegisters(ucontext_t &Interrupted, intptr_t Distance) {
  Interrupted.uc_mcontext.sp += Distance;
  Interrupted.uc_mcontext.regs[1] += Distance;
  Interrupted.uc_mcontext.regs[2] += Distance;
  Interrupted.uc_mcontext.regs[29] += Distance;
}

} // namespace ppprofiler::rt::os

#endif
