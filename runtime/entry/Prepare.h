// Sets up whatever an event is the first use of: the file, the thread, or what
// the event names.

#ifndef PPPROFILER_ENTRY_PREPARE_H
#define PPPROFILER_ENTRY_PREPARE_H

#include "core/Locks.h"
#include "core/Thread.h"

namespace ppprofiler::rt {

/// Describe runs with the ProcessLock, and gives the Code that the thread is
/// in, or null. Gives the thread; null if it cannot record.
template <typename Describer> Thread *prepare(Process &P, Describer Describe) {
  Recording &Now = P.recording();
  if (Now.Generation && Local.RefusedGeneration == Now.Generation)
    return nullptr;
  P.Mode->beginSetup(knownThread());
  Thread *Self = nullptr;
  if (Uninterrupted Guard; Guard) {
    ProcessLock Lock(P);
    if (ensureRecording(P)) {
      const Code *First = Describe();
      Self = knownThread() ? Local.Self : startThread(P, First);
      if (!Self)
        Local.RefusedGeneration = Now.Generation;
    }
  }
  if (!Self)
    Now.noteLoss(format::LossCalls);
  P.Mode->endSetup(Self);
  return Self;
}

/// Makes the thread's probes use its own position, and not a scratch block's.
inline void claimPosition(Thread &Self) {
  Local.Position = Local.Sharers.areActive() ? &NoPosition : Self.Position;
}

} // namespace ppprofiler::rt

#endif
