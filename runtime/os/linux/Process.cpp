#include "os/Process.h"

#include "Filter.h"
#include "Internal.h"
#include "SignalActions.h"
#include "Syscall.h"
#include "os/Memory.h"

#include <sys/auxv.h>
#include <sys/utsname.h>

/// glibc's own name for getauxval. Other C libraries do not export it.
extern "C" __attribute__((weak, visibility("default"))) unsigned long
glibcsGetauxval(unsigned long) asm("__getauxval");

namespace ppprofiler::rt::os {

static bool IsSandboxed;
/// A bit for each number of a system call.
static uint64_t DeniedCalls[16];

uintptr_t auxiliaryValue(unsigned Type) {
  int Saved = errno;
  uintptr_t Value = &glibcsGetauxval ? glibcsGetauxval(Type) : getauxval(Type);
  errno = Saved;
  return Value;
}

size_t signalFrameSize() {
  // AT_MINSIGSTKSZ.
  constexpr unsigned LeastSignalStack = 51;
  static size_t Size;
  if (!Size)
    Size = auxiliaryValue(LeastSignalStack);
  if (!Size)
    Size = LargestOldSignalFrame;
  return Size;
}

void initialize(bool MayStartChild) {
  // Their first calls go to libc, which a probe must not.
  pageSize();
  signalFrameSize();
  findVdsoClock();
  examineSupervision(MayStartChild);
  prepareSignalActions();
}

bool isPrivileged() { return auxiliaryValue(AT_SECURE) != 0; }

Bytes programPath() {
  Bytes Path = pointerAt<const char>(auxiliaryValue(AT_EXECFN));
  // These name a descriptor, as after fexecve.
  return Path.startsWith("/proc/") || Path.startsWith("/dev/fd/") ? Bytes()
                                                                  : Path;
}

Bytes hostName() {
  static utsname System;
  trySys(SYS_uname, &System);
  return System.nodename;
}

static int idFrom(Result Id) { return static_cast<int>(max<Result>(Id, 0)); }

int processId() { return idFrom(trySys(SYS_getpid)); }
int mainThreadId(int Pid) { return Pid; }
int parentProcessId() { return idFrom(trySys(SYS_getppid)); }
int processGroupId() { return idFrom(trySys(SYS_getpgid, 0)); }

bool processExists(int Pid) {
  return Pid > 0 && trySys(SYS_kill, Pid, 0) != -ESRCH;
}

uint64_t addressSpaceLimit() {
  return IsSandboxed ? UINT64_MAX : limitOf(RLIMIT_AS, UINT64_MAX);
}

uint64_t lockedMemoryLimit() {
  return IsSandboxed ? UINT64_MAX : limitOf(RLIMIT_MEMLOCK, UINT64_MAX);
}

void enterSandbox() { __atomic_store_n(&IsSandboxed, true, __ATOMIC_RELAXED); }
bool isSandboxed() { return __atomic_load_n(&IsSandboxed, __ATOMIC_RELAXED); }

bool mayCall(int Number) {
  return !isSandboxed() && !(DeniedCalls[Number / 64] >> Number % 64 & 1);
}

void denyCall(int Number) {
  DeniedCalls[Number / 64] |= uint64_t{1} << Number % 64;
}

} // namespace ppprofiler::rt::os
