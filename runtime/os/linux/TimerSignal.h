// The signal of the timers. glibc keeps 32 and 33 for itself, so a program can
// neither handle, block nor wait for them, and glibc's handlers ignore a
// timer's. But glibc installs each handler once, over ours: that of 33 at the
// first pthread_create, and that of 32 at the first pthread_cancel. So 32
// serves until there is a second thread, and 33 for good from then on.

#ifndef PPPROFILER_OS_LINUX_TIMERSIGNAL_H
#define PPPROFILER_OS_LINUX_TIMERSIGNAL_H

#include <signal.h>

namespace ppprofiler::rt::os {

inline constexpr int ProvisionalSignal = 32;
inline constexpr int LastingSignal = 33;

/// Runs on the alternate stack if there is one, with all signals blocked.
using TimerHandler = void (*)(const siginfo_t &, ucontext_t &);

/// Sends the timers' signals to Handler, and glibc's own to glibc. Returns the
/// signal to use now; zero if there is none. Signals must be held.
int claimTimerSignal(TimerHandler Handler);

/// Makes no system call.
bool isLastingSignalReady();

bool hasLostProvisionalSignal();

} // namespace ppprofiler::rt::os

#endif
