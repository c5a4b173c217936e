#include "os/Process.h"

#include "Internal.h"
#include "Syscall.h"
#include "os/Memory.h"

#include <sys/auxv.h>
#include <sys/utsname.h>

namespace ppprofiler::rt::os {

static bool IsSandboxed;

uintptr_t auxiliaryValue(unsigned Type) {
  int Saved = errno;
  uintptr_t Value = getauxval(Type);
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

void initialize() {
  // Their first calls go to libc, which a probe must not.
  pageSize();
  signalFrameSize();
  findVdsoClock();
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

} // namespace ppprofiler::rt::os
