// Arithmetic on sizes and addresses. The runtime has no C++ library.

#ifndef PPPROFILER_SUPPORT_NUMBERS_H
#define PPPROFILER_SUPPORT_NUMBERS_H

#include <stddef.h>
#include <stdint.h>

namespace ppprofiler::rt {

inline constexpr uint64_t Megabyte = uint64_t{1} << 20;
inline constexpr uint64_t CacheLine = 64;

/// Alignment is a power of two.
constexpr uint64_t alignDown(uint64_t Value, uint64_t Alignment) {
  return Value & ~(Alignment - 1);
}
constexpr uint64_t alignUp(uint64_t Value, uint64_t Alignment) {
  return alignDown(Value + Alignment - 1, Alignment);
}

template <typename T> constexpr T min(T A, T B) { return B < A ? B : A; }
template <typename T> constexpr T max(T A, T B) { return A < B ? B : A; }
/// A - B, or 0 where B is the greater.
template <typename T> constexpr T lessOrZero(T A, T B) { return A - min(A, B); }

template <typename T> T *pointerAt(uintptr_t Address) {
  return reinterpret_cast<T *>(Address);
}

inline uintptr_t addressOf(const void *Pointer) {
  return reinterpret_cast<uintptr_t>(Pointer);
}

/// Keeps the order of memory accesses, as a signal handler sees them.
inline void signalFence() { __atomic_signal_fence(__ATOMIC_SEQ_CST); }

} // namespace ppprofiler::rt

#endif
