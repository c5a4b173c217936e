// What happens to a recording as a whole: it is stopped, reset, copied or
// ended. Other threads go on counting meanwhile, with no lock. Call all of
// these while Uninterrupted.

#ifndef PPPROFILER_CORE_CONTROL_H
#define PPPROFILER_CORE_CONTROL_H

#include "Process.h"

namespace ppprofiler::rt {

/// Whether `ppprofiler control` has written a new request into the file. The
/// runtime has no thread of its own, so the program's ask this as they pass: at
/// each sample, and at each call that may enter the kernel. It needs no lock.
inline bool hasOutsideRequest(const Recording &Now) {
  return __atomic_load_n(&Now.Record->Request, __ATOMIC_RELAXED) !=
         __atomic_load_n(&Now.ServedRequest, __ATOMIC_RELAXED);
}

void stopRecording(Process &P);
void startRecording(Process &P);
void resetRecording(Process &P);
/// Sets a count back to Cleared. Another thread may be in the middle of adding
/// one, and put the old count back.
void clearCount(uint64_t &Count, uint64_t Cleared, bool MayRace);
bool writeSnapshot(Process &P, Bytes Pattern);
void endRecording(Process &P, format::Ending How);
/// After an exec that failed.
void continueRecording(Process &P);
/// Gets by with no system call from now on. A strict sandbox also takes the
/// cycle counter away.
void enterSandbox(Process &P, bool IsStrict);
/// Gets by without the cycle counter from now on, in all threads.
void giveUpCycleCounter(Process &P);

} // namespace ppprofiler::rt

#endif
