// System calls, made directly. Going through libc would change errno, reach a
// program's or a sanitizer's interceptors, and clobber the vector registers
// that a probe promises to keep.

#ifndef PPPROFILER_OS_LINUX_SYSCALL_H
#define PPPROFILER_OS_LINUX_SYSCALL_H

#include "os/Process.h"
#include "support/Numbers.h"
#include "support/Result.h"

#if defined(__x86_64__)
#include "x86_64/Kernel.h"
#elif defined(__aarch64__)
#include "aarch64/Kernel.h"
#endif

#include <sys/resource.h>
#include <sys/syscall.h>

namespace ppprofiler::rt::os {

/// Where a signal handler returns to.
extern "C" void ppprofilerSignalReturn();

/// Works on the signal stack itself. Signals must be held.
extern "C" void ppprofilerSigaltstackFromNowhere(const stack_t *New);

template <typename T> intptr_t toRegister(T Value) {
  return static_cast<intptr_t>(Value);
}
template <typename T> intptr_t toRegister(T *Value) {
  return static_cast<intptr_t>(addressOf(Value));
}

/// Needs nothing else of the runtime, and knows of no sandbox.
template <typename... Arguments> Result sys(int Number, Arguments... Values) {
  return rawSyscall(Number, toRegister(Values)...);
}

/// False in a sandbox, and for a call that an inherited filter may kill for.
bool mayCall(int Number);
void denyCall(int Number);

/// Fails without asking the kernel unless mayCall. A call that is new to the
/// runtime belongs in the list of Filter.cpp.
template <typename... Arguments>
Result trySys(int Number, Arguments... Values) {
  return mayCall(Number) ? sys(Number, Values...) : -EPERM;
}

inline uint64_t limitOf(int Resource, uint64_t IfUnknown) {
  rlimit Limit = {IfUnknown, IfUnknown};
  sys(SYS_prlimit64, 0, Resource, 0, &Limit);
  return Limit.rlim_cur;
}

constexpr uint64_t signalBit(int Number) { return uint64_t{1} << (Number - 1); }

} // namespace ppprofiler::rt::os

#endif
