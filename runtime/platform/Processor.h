// What the runtime needs of the x86-64 processor itself.

#ifndef PPPROFILER_PLATFORM_PROCESSOR_H
#define PPPROFILER_PLATFORM_PROCESSOR_H

#include "abi/ProbeAbi.h"

#include <ucontext.h>

namespace ppprofiler::rt {

// These three are single instructions, so a signal handler of the same thread
// cannot come between their read and their write. They take no bus lock.

inline void increment(uint64_t &Counter) { asm("incq %0" : "+m"(Counter)); }

inline uint64_t *takeSlot(uint64_t *&Cursor) {
  auto *Taken = reinterpret_cast<uint64_t *>(sizeof(uint64_t));
  asm volatile("xaddq %0, %1" : "+r"(Taken), "+m"(Cursor));
  return Taken;
}

inline bool replaceIfEqual(uint64_t *&Cursor, uint64_t *Expected,
                           uint64_t *Next) {
  bool Replaced = false;
  asm volatile("cmpxchgq %3, %1"
               : "=@ccz"(Replaced), "+m"(Cursor), "+a"(Expected)
               : "r"(Next)
               : "memory");
  return Replaced;
}

/// Keeps the order of memory accesses, as a signal handler sees them.
inline void signalFence() { __atomic_signal_fence(__ATOMIC_SEQ_CST); }

inline uint64_t readTimeStampCounter() { return __builtin_ia32_rdtsc(); }

inline void spinPause() { __builtin_ia32_pause(); }

/// Numerator * 2^32 / Denominator, which must fit in 64 bits.
inline uint64_t fixedPointRatio(uint64_t Numerator, uint64_t Denominator) {
  uint64_t Low = Numerator << 32;
  uint64_t High = Numerator >> 32;
  asm("divq %2" : "+a"(Low), "+d"(High) : "r"(Denominator));
  return Low;
}

inline uintptr_t threadPointer() {
  uintptr_t Pointer = 0;
  asm("movq %%fs:0, %0" : "=r"(Pointer));
  return Pointer;
}

inline uintptr_t interruptedAddress(const void *SignalContext) {
  return static_cast<const ucontext_t *>(SignalContext)
      ->uc_mcontext.gregs[REG_RIP];
}

/// Spans a call into libc, which may use vector registers.
class VectorRegistersKept {
public:
  VectorRegistersKept() { asm volatile("fxsave64 %0" : "=m"(Saved)::"memory"); }
  ~VectorRegistersKept() {
    asm volatile("fxrstor64 %0" ::"m"(Saved) : "memory");
  }

private:
  alignas(16) char Saved[512];
};

/// The stack as the runtime's entry finds it.
struct ProbeFrame {
  uintptr_t FramePointer;
  uintptr_t ReturnAddress;
  /// The address after an inline probe.
  uintptr_t InlineReturnAddress;

  uintptr_t probeAddress(uint32_t SiteFlags) const {
    return (SiteFlags & abi::SiteInline ? InlineReturnAddress : ReturnAddress) -
           1;
  }

  /// The stack pointer stands in for the frame of a function that has none.
  uintptr_t frameAddress(uint32_t SiteFlags) const {
    if (SiteFlags & abi::SiteHasFrame)
      return FramePointer;
    return reinterpret_cast<uintptr_t>(&ReturnAddress) +
           (SiteFlags & abi::SiteInline ? abi::InlineProbeStackGap
                                        : sizeof(ReturnAddress));
  }
};

/// An entry's answer, in rax and rdx.
struct Tokens {
  abi::Token ForExit;
  abi::Token OfRow;
};

// The entries of abi::Module, and the functions that they call.
extern "C" {
void ppprofilerEnterEntry();
void ppprofilerExitEntry();
void ppprofilerNotifyEntry();
void ppprofilerTraceEnterEntry();
void ppprofilerTraceExitEntry();
void ppprofilerSignalReturn();

Tokens ppprofilerEnter(abi::Site *Probe, const ProbeFrame *Frame);
void ppprofilerExit(abi::Token Token);
uint64_t ppprofilerNotify(uint64_t Argument, abi::Notice Kind);

// These two must call nothing, as the stack is not aligned for them. Zero and
// false mean that they have changed nothing. The row's token is the current
// one.
abi::Token ppprofilerTryTraceEnter(const abi::Site *Probe);
bool ppprofilerTryTraceExit(abi::Token Token);
}

} // namespace ppprofiler::rt

#endif
