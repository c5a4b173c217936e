// arch/Processor.h for x86-64.

#ifndef PPPROFILER_ARCH_X86_64_PROCESSOR_H
#define PPPROFILER_ARCH_X86_64_PROCESSOR_H

#include <stdint.h>

namespace ppprofiler::rt::arch {

inline constexpr bool KeepsLoadsInOrder = true;

// A signal comes only between instructions, so these need no bus lock.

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

inline uint64_t readCycleCounter() { return __builtin_ia32_rdtsc(); }

inline void spinPause() { __builtin_ia32_pause(); }

inline uint64_t fixedPointRatio(uint64_t Numerator, uint64_t Denominator) {
  uint64_t Low = Numerator << 32;
  uint64_t High = Numerator >> 32;
  asm("divq %2" : "+a"(Low), "+d"(High) : "r"(Denominator));
  return Low;
}

#ifdef _WIN32
extern "C" uint32_t _tls_index;

/// The thread's block of this module's thread-local variables, in its table of
/// all modules' blocks.
inline void *&threadVariables() {
  void **Table = nullptr;
  asm volatile("movq %%gs:0x58, %0" : "=r"(Table));
  return Table[_tls_index];
}

/// A variable's distance from this has that index in its upper half.
inline uintptr_t threadPointer() {
  return reinterpret_cast<uintptr_t>(threadVariables()) -
         (uintptr_t{_tls_index} << 32);
}
#else
inline uintptr_t threadPointer() {
  uintptr_t Pointer = 0;
  asm("movq %%fs:0, %0" : "=r"(Pointer));
  return Pointer;
}
#endif

inline bool isUnderValgrind() {
  constexpr uint64_t AskIfRunning = 0x1001;
  volatile uint64_t Request[6] = {AskIfRunning, 0, 0, 0, 0, 0};
  uint64_t Answer = 0;
  asm volatile(
      "rolq $3, %%rdi; rolq $13, %%rdi; rolq $61, %%rdi; rolq $51, %%rdi\n"
      "xchgq %%rbx, %%rbx"
      : "+d"(Answer)
      : "a"(&Request[0])
      : "cc", "memory");
  return Answer != 0;
}

// Reads the trap flag. The compiler's builtin has no unwind information for its
// push.
[[gnu::naked]] inline bool isSingleStepped() {
  asm("pushfq; .cfi_adjust_cfa_offset 8\n"
      "popq %rax; .cfi_adjust_cfa_offset -8\n"
      "shrl $8, %eax; andl $1, %eax; ret");
}

inline uintptr_t withoutSignature(uintptr_t ReturnAddress) {
  return ReturnAddress;
}

inline bool isLandingPad(uintptr_t Address) {
  constexpr uint32_t Endbr64 = 0xfa1e0ff3;
  uint32_t First = 0;
  __builtin_memcpy(&First, reinterpret_cast<const void *>(Address),
                   sizeof(First));
  return First == Endbr64;
}

class VectorRegistersKept {
public:
  VectorRegistersKept() { asm volatile("fxsave64 %0" : "=m"(Saved)::"memory"); }
  ~VectorRegistersKept() {
    asm volatile("fxrstor64 %0" ::"m"(Saved) : "memory");
  }

private:
  alignas(16) char Saved[512];
};

} // namespace ppprofiler::rt::arch

#endif
