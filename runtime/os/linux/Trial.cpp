#include "Trial.h"

#include "Syscall.h"
#include "arch/Processor.h"

#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>

namespace ppprofiler::rt::os {

/// The first byte of a field's value; zero if there is no such field.
static char valueOf(Bytes Status, Bytes Field) {
  for (; Status.Size > Field.Size; Status = Status.from(1))
    if (Status.startsWith(Field))
      return Status.Data[Field.Size];
  return 0;
}

Supervision Supervision::ofThisThread() {
  // Opening a file is safer than prctl, as the loader has just done so.
  char Buffer[3072];
  Result File = sys(SYS_openat, AT_FDCWD, &"/proc/thread-self/status"[0],
                    O_RDONLY | O_CLOEXEC);
  Result Size = File < 0 ? 0 : sys(SYS_read, File, &Buffer[0], sizeof(Buffer));
  if (File >= 0)
    sys(SYS_close, File);
  Bytes Status = {Buffer, static_cast<size_t>(max<Result>(Size, 0))};
  char Mode = valueOf(Status, "\nSeccomp:\t");
  return {Mode ? Mode != '0' : sys(SYS_prctl, PR_GET_SECCOMP) > 0,
          valueOf(Status, "\nTracerPid:\t") > '0'};
}

/// After unshare(CLONE_NEWPID), the first child is the new namespace's init,
/// and no other can follow once it has ended.
static bool wouldChildBeInit() {
  const char *Link = "/proc/thread-self/ns/pid_for_children";
  struct stat Status;
  return sys(SYS_newfstatat, AT_FDCWD, Link, &Status, AT_SYMLINK_NOFOLLOW) ==
             0 &&
         sys(SYS_newfstatat, AT_FDCWD, Link, &Status, 0) < 0;
}

[[noreturn]] static void runTrials(volatile unsigned &Next, unsigned Count,
                                   void (*Try)(unsigned)) {
  // With a limit of one byte, not even a program that collects dumps is
  // started.
  rlimit NoDump = {1, 1};
  if (sys(SYS_prlimit64, 0, RLIMIT_CORE, &NoDump, 0) < 0) {
    NoDump = {0, 0};
    sys(SYS_prlimit64, 0, RLIMIT_CORE, &NoDump, 0);
  }
  for (; Next < Count; Next = Next + 1)
    Try(Next);
  for (;;)
    sys(SYS_exit_group, 0);
}

Result tryInChildren(unsigned Count, void (*Try)(unsigned)) {
  if (arch::isUnderValgrind())
    return -EINVAL;
  if (wouldChildBeInit())
    return -EPERM;
  Result Page = sys(SYS_mmap, 0, sizeof(Count), PROT_READ | PROT_WRITE,
                    MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (Page < 0)
    return Page;
  auto &Next = *pointerAt<volatile unsigned>(Page);
  uint64_t All = ~uint64_t{0};
  uint64_t Mask = 0;
  sys(SYS_rt_sigprocmask, SIG_SETMASK, &All, &Mask, sizeof(Mask));
  Result Fatal = 0;
  for (; Next < Count && Fatal >= 0; Next = Next + 1) {
    // With no exit signal, neither SIGCHLD nor the program's wait tells of it.
    Result Child = sys(SYS_clone, CLONE_UNTRACED);
    if (Child == 0)
      runTrials(Next, Count, Try);
    if (Child < 0 || sys(SYS_wait4, Child, 0, __WCLONE, 0) < 0)
      Fatal = Child < 0 ? Child : -ECHILD;
    else if (Next < Count)
      Fatal |= Result{1} << Next;
  }
  sys(SYS_rt_sigprocmask, SIG_SETMASK, &Mask, 0, sizeof(Mask));
  sys(SYS_munmap, Page, sizeof(Count));
  return Fatal;
}

} // namespace ppprofiler::rt::os
