// The signal of samples. glibc keeps 32 and 33 for itself, so a program can
// neither handle, block nor wait for them, and glibc's handlers ignore a
// sample's. But glibc installs each handler once, over ours: that of 33 at the
// first pthread_create, and that of 32 at the first pthread_cancel. So 32
// serves until there is a second thread, and 33 for good from then on.

#ifndef PPPROFILER_OS_LINUX_SAMPLESIGNAL_H
#define PPPROFILER_OS_LINUX_SAMPLESIGNAL_H

#include "Syscall.h"

#include <signal.h>

namespace ppprofiler::rt::os {

inline constexpr int ProvisionalSignal = 32;
inline constexpr int LastingSignal = 33;
inline constexpr uint64_t SampleSignals =
    signalBit(ProvisionalSignal) | signalBit(LastingSignal);

constexpr bool isSampleSignal(int Number) {
  return Number == ProvisionalSignal || Number == LastingSignal;
}

/// Runs on the alternate stack if there is one, with signals held.
void onSampleSignal(const siginfo_t &Info, ucontext_t &Interrupted);

/// When the queue of signals is full, the kernel sends SIGIO in the place of an
/// event's signal. Returns whether this is such a one.
bool claimOverflowSignal(const siginfo_t &Info);

/// Sends the signals of samples to onSampleSignal, and glibc's own to glibc.
/// Returns the signal to use now; zero if there is none. Signals must be held.
int claimSampleSignal();

/// Makes no system call.
bool isLastingSignalReady();

bool hasLostProvisionalSignal();

// These are for the calling thread, whose signals must be held.

bool isPending(int Number);
/// Removes one signal of that number; false if there is none.
bool takePending(int Number, siginfo_t &Info);
/// Leaves glibc's own pending.
void discardSampleSignals(int Number);

} // namespace ppprofiler::rt::os

#endif
