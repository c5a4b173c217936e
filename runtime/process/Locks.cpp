#include "Locks.h"

#include "Process.h"
#include "Thread.h"
#include "platform/Processor.h"
#include "platform/Syscall.h"

#include <linux/futex.h>
#include <signal.h>

namespace ppprofiler::rt {

/// A fault whose signal is blocked kills the process.
static constexpr uint64_t HeldBack =
    ~(signalBit(SIGSEGV) | signalBit(SIGBUS) | signalBit(SIGILL) |
      signalBit(SIGFPE) | signalBit(SIGTRAP) | signalBit(SIGSYS));

enum LockState : uint32_t { Free, Taken, Contended };

Uninterrupted::Uninterrupted() {
  // A program may recover from a stack overflow, so let that come first.
  constexpr uintptr_t StackNeeded = 1024;
  (void)*pointerAt<volatile char>(addressOf(__builtin_frame_address(0)) -
                                  StackNeeded);
  if (!TheProcess.Sandboxed)
    Masked = sys(SYS_rt_sigprocmask, SIG_BLOCK, &HeldBack, &OldMask,
                 sizeof(OldMask)) == 0;
  Entered = !__atomic_exchange_n(&Local.IsChanging, true, __ATOMIC_ACQUIRE);
}

Uninterrupted::~Uninterrupted() {
  if (Entered)
    __atomic_store_n(&Local.IsChanging, false, __ATOMIC_RELEASE);
  if (Masked)
    sys(SYS_rt_sigprocmask, SIG_SETMASK, &OldMask, 0, sizeof(OldMask));
}

ProcessLock::ProcessLock() : Outermost(!Local.HoldsLock) {
  if (!Outermost)
    return;
  uint32_t *Lock = &recording().Lock;
  uint32_t Expected = Free;
  if (!__atomic_compare_exchange_n(Lock, &Expected, Taken, false,
                                   __ATOMIC_ACQUIRE, __ATOMIC_RELAXED)) {
    while (__atomic_exchange_n(Lock, Contended, __ATOMIC_ACQUIRE) != Free) {
      // The holder cannot wake anyone if it has just entered a sandbox.
      timespec Patience = {0, 10'000'000};
      if (TheProcess.Sandboxed)
        spinPause();
      else
        sys(SYS_futex, Lock, FUTEX_WAIT_PRIVATE, Contended, &Patience);
    }
  }
  Local.HoldsLock = true;
}

ProcessLock::~ProcessLock() {
  if (!Outermost)
    return;
  Local.HoldsLock = false;
  uint32_t *Lock = &recording().Lock;
  if (__atomic_exchange_n(Lock, Free, __ATOMIC_RELEASE) == Contended &&
      !TheProcess.Sandboxed)
    sys(SYS_futex, Lock, FUTEX_WAKE_PRIVATE, 1);
}

} // namespace ppprofiler::rt
