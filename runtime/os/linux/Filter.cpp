#include "Filter.h"

#include "Descriptors.h"
#include "Internal.h"
#include "Syscall.h"
#include "Trial.h"
#include "UserTimer.h"

#include <elf.h>
#include <fcntl.h>
#include <linux/perf_event.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <time.h>

namespace ppprofiler::rt::os {
namespace {

/// A call that does nothing, with those arguments that a filter may go by.
struct Trial {
  int Number;
  intptr_t First = 0;
  intptr_t Second = 0;
};

} // namespace

static constexpr int NoFile = -1;

/// Every call that the runtime makes, but those that the loader or a libc with
/// threads makes in any program.
static constexpr Trial UnusualCalls[] = {
    {SYS_perf_event_open},
    {SYS_process_vm_readv},
    {SYS_timer_create, UserTimer::Clock},
    {SYS_timer_settime, -1},
    {SYS_timer_delete, -1},
    {SYS_close_range, 1},
    {SYS_clone},
    {SYS_ioctl, NoFile, PERF_EVENT_IOC_REFRESH},
    {SYS_sigaltstack},
    {SYS_fcntl, NoFile, F_SETSIG},
    {SYS_fcntl, NoFile, F_SETOWN_EX},
    {SYS_fcntl, NoFile, F_SETFL},
    {SYS_fcntl, NoFile, F_DUPFD_CLOEXEC},
    {SYS_prctl, PR_GET_NAME},
    {SYS_prctl, PR_GET_SECCOMP},
    {SYS_prctl, PR_GET_NO_NEW_PRIVS},
    {SYS_clock_getres, CLOCK_MONOTONIC_COARSE},
    {SYS_fgetxattr, NoFile},
    {SYS_flock, NoFile, LOCK_EX | LOCK_NB},
    {SYS_fsetxattr, NoFile},
    {SYS_fstatfs, NoFile},
    {SYS_ftruncate, NoFile},
    {SYS_getcwd},
    {SYS_getpgid},
    {SYS_getppid},
    {SYS_getrusage, RUSAGE_THREAD},
    {SYS_kill},
    {SYS_madvise},
    {SYS_mkdirat, AT_FDCWD},
    {SYS_mremap},
    {SYS_rt_sigpending},
    {SYS_rt_sigtimedwait},
    {SYS_tgkill},
    {SYS_uname},
    {SYS_unlinkat, AT_FDCWD}};
static constexpr uint32_t TrialCount = sizeof(UnusualCalls) / sizeof(Trial);

static bool HadFilter;
static Result FirstLacksNewPrivileges;

static void makeCall(unsigned Index) {
  const Trial &Each = UnusualCalls[Index];
  if (Each.Number == SYS_clone)
    runInBareThread([](void *) { return Result{0}; }, nullptr);
  else
    sys(Each.Number, Each.First, Each.Second);
}

static void denyFatalCalls(bool MayStartChild) {
  Result Fatal = MayStartChild ? tryInChildren(TrialCount, makeCall) : -EPERM;
  for (unsigned I = 0; Fatal > 0 && I < TrialCount; ++I)
    if (Fatal >> I & 1)
      denyCall(UnusualCalls[I].Number);
  if (Fatal < 0) {
    denyCall(SYS_perf_event_open);
    denyCall(SYS_process_vm_readv);
  }
  // An emulator makes many calls of its own, which shows the filter to be
  // lenient.
  if ((Fatal < 0 && Fatal != -EINVAL) || !mayCall(SYS_timer_delete))
    denyCall(SYS_timer_create);
}

void examineSupervision(bool MayStartChild) {
  Supervision Found = Supervision::ofThisThread();
  HadFilter = Found.HasFilter;
  if (HadFilter) {
    denyFatalCalls(MayStartChild);
    FirstLacksNewPrivileges = trySys(SYS_prctl, PR_GET_NO_NEW_PRIVS);
  }
  if (!Found.HasTracer)
    return;
  // A tracer stops the thread for each signal, so the timer's few are enough.
  denyCall(SYS_perf_event_open);
  // In a static program gdb does not know glibc's signals, and shows each.
  if (!auxiliaryValue(AT_BASE))
    denyCall(SYS_timer_create);
}

bool hasFilterChanged() {
  // Without privileges, a thread gives up new ones before it adds a filter.
  return HadFilter
             ? trySys(SYS_prctl, PR_GET_NO_NEW_PRIVS) > FirstLacksNewPrivileges
             : trySys(SYS_prctl, PR_GET_SECCOMP) > 0;
}

} // namespace ppprofiler::rt::os
