// arch/Processor.h for AArch64.

#ifndef PPPROFILER_ARCH_AARCH64_PROCESSOR_H
#define PPPROFILER_ARCH_AARCH64_PROCESSOR_H

#include <stdint.h>

namespace ppprofiler::rt::arch {

inline constexpr bool KeepsLoadsInOrder = false;

// No plain instruction both reads and writes memory. An exclusive store fails
// after a signal, and is tried again.

inline void increment(uint64_t &Counter) {
  __atomic_fetch_add(&Counter, 1, __ATOMIC_RELAXED);
}

inline uint64_t *takeSlot(uint64_t *&Cursor) {
  return __atomic_fetch_add(&Cursor, sizeof(uint64_t), __ATOMIC_RELAXED);
}

inline bool replaceIfEqual(uint64_t *&Cursor, uint64_t *Expected,
                           uint64_t *Next) {
  return __atomic_compare_exchange_n(&Cursor, &Expected, Next, false,
                                     __ATOMIC_RELEASE, __ATOMIC_RELAXED);
}

inline uint64_t readCycleCounter() {
  uint64_t Ticks = 0;
  // Without the barrier, the counter may be read long before its turn.
  asm volatile("isb\n\tmrs %0, cntvct_el0" : "=r"(Ticks));
  return Ticks;
}

// Most cores take no time over a yield.
inline void spinPause() { asm volatile("isb"); }

// By long division, since that of 128 bits is in libgcc.
inline uint64_t fixedPointRatio(uint64_t Numerator, uint64_t Denominator) {
  uint64_t Quotient = Numerator / Denominator;
  uint64_t Rest = Numerator % Denominator;
  for (unsigned Bit = 0; Bit < 32; ++Bit) {
    bool Fits = Rest >= Denominator - Rest;
    Quotient = Quotient << 1 | Fits;
    Rest = 2 * Rest - (Fits ? Denominator : 0);
  }
  return Quotient;
}

inline uintptr_t threadPointer() {
  return reinterpret_cast<uintptr_t>(__builtin_thread_pointer());
}

// Probes take no hint here, so Valgrind has nothing to object to.
inline bool isUnderValgrind() { return false; }

// Only the kernel can read the state of a software step.
inline bool isSingleStepped() { return false; }

inline uintptr_t withoutSignature(uintptr_t ReturnAddress) {
  register uintptr_t Link asm("x30") = ReturnAddress;
  // xpaclri, which does nothing on a processor that signs no pointers.
  asm("hint #7" : "+r"(Link));
  return Link;
}

inline bool isLandingPad(uintptr_t Address) {
  constexpr uint32_t BtiC = 0xd503245f;
  constexpr uint32_t Paciasp = 0xd503233f;
  const auto *First = reinterpret_cast<const uint32_t *>(Address);
  return Address % sizeof(*First) == 0 && (*First == BtiC || *First == Paciasp);
}

// A probe expects no more of the vector registers than any caller does.
class __attribute__((unused)) VectorRegistersKept {};

} // namespace ppprofiler::rt::arch

#endif
