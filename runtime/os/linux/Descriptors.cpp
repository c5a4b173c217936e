#include "Descriptors.h"

#include "Internal.h"
#include "Syscall.h"

#include <linux/close_range.h>
#include <linux/futex.h>
#include <sched.h>
#include <signal.h>

namespace ppprofiler::rt::os {
namespace {

struct Errand {
  Result (*Work)(void *);
  void *Argument;
  Result Outcome;
};

} // namespace

/// The system call clone, whose new thread calls Main(Argument) and exits. The
/// kernel then clears the word at IsAlive, and wakes its waiter.
extern "C" Result ppprofilerClone(uint64_t Flags, void *StackTop,
                                  void (*Main)(Errand *), Errand *Argument,
                                  uint32_t *IsAlive);

bool hasNeverHadThreads() { return &LibcHasOneThread && LibcHasOneThread; }

static void runErrand(Errand *Asked) {
  // Unlike a clone without CLONE_FILES, this does not copy a large table.
  Asked->Outcome = trySys(SYS_close_range, 0, ~0U, CLOSE_RANGE_UNSHARE);
  if (Asked->Outcome == 0)
    Asked->Outcome = Asked->Work(Asked->Argument);
}

Result runInBareThread(Result (*Work)(void *), void *Argument) {
  // A debugger is not told of the thread.
  constexpr uint64_t Flags = CLONE_VM | CLONE_FS | CLONE_FILES | CLONE_SIGHAND |
                             CLONE_THREAD | CLONE_SYSVSEM | CLONE_UNTRACED |
                             CLONE_CHILD_CLEARTID;
  // The thread inherits the mask, and must take none of the process's signals.
  uint64_t All = ~uint64_t{0};
  uint64_t Mask = 0;
  if (!mayCall(SYS_clone) ||
      trySys(SYS_rt_sigprocmask, SIG_SETMASK, &All, &Mask, sizeof(Mask)) < 0)
    return -EPERM;
  alignas(16) char Stack[640];
  Errand Asked = {Work, Argument, -EPERM};
  uint32_t IsAlive = 1;
  Result Tid = ppprofilerClone(Flags, Stack + sizeof(Stack), runErrand, &Asked,
                               &IsAlive);
  while (Tid > 0 && __atomic_load_n(&IsAlive, __ATOMIC_ACQUIRE))
    sys(SYS_futex, &IsAlive, FUTEX_WAIT, 1, 0);
  sys(SYS_rt_sigprocmask, SIG_SETMASK, &Mask, 0, sizeof(Mask));
  return Tid < 0 ? Tid : Asked.Outcome;
}

} // namespace ppprofiler::rt::os
