// System calls on x86-64 Linux, made directly. Going through libc would change
// errno, reach a program's or a sanitizer's interceptors, and clobber the
// vector registers that a probe promises to keep.

#ifndef PPPROFILER_PLATFORM_SYSCALL_H
#define PPPROFILER_PLATFORM_SYSCALL_H

#include <stdint.h>
#include <sys/resource.h>
#include <sys/syscall.h>

namespace ppprofiler::rt {

inline constexpr uint64_t PageSize = 4096;

constexpr uint64_t alignUp(uint64_t Value, uint64_t Alignment) {
  return (Value + Alignment - 1) & ~(Alignment - 1);
}

template <typename T> constexpr T lesser(T A, T B) { return B < A ? B : A; }
template <typename T> constexpr T greater(T A, T B) { return A < B ? B : A; }

template <typename T> T *pointerAt(uintptr_t Address) {
  return reinterpret_cast<T *>(Address); // NOLINT(performance-no-int-to-ptr)
}

inline uintptr_t addressOf(const void *Pointer) {
  return reinterpret_cast<uintptr_t>(Pointer);
}

template <typename T> long toRegister(T Value) {
  return static_cast<long>(Value);
}
template <typename T> long toRegister(T *Value) {
  return static_cast<long>(addressOf(Value));
}

inline long rawSyscall(long Number, long A = 0, long B = 0, long C = 0,
                       long D = 0, long E = 0, long F = 0) {
  register long R10 asm("r10") = D;
  register long R8 asm("r8") = E;
  register long R9 asm("r9") = F;
  asm volatile("syscall"
               : "+a"(Number)
               : "D"(A), "S"(B), "d"(C), "r"(R10), "r"(R8), "r"(R9)
               : "rcx", "r11", "memory");
  return Number;
}

/// Returns the result, or the negated error number.
template <typename... Arguments> long sys(long Number, Arguments... Values) {
  return rawSyscall(Number, toRegister(Values)...);
}

inline uint64_t limitOf(int Resource, uint64_t IfUnknown = RLIM_INFINITY) {
  rlimit Limit = {IfUnknown, IfUnknown};
  sys(SYS_getrlimit, Resource, &Limit);
  return Limit.rlim_cur;
}

/// The most that a file may hold without raising SIGXFSZ.
inline uint64_t fileSizeLimit() { return limitOf(RLIMIT_FSIZE, 0); }

} // namespace ppprofiler::rt

#endif
