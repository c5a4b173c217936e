// Serves `ppprofiler control`, which writes its request into the process's
// record in the file, and waits there for the answer.

#ifndef PPPROFILER_ENTRY_OUTSIDEREQUESTS_H
#define PPPROFILER_ENTRY_OUTSIDEREQUESTS_H

#include "core/Control.h"
#include "core/Locks.h"
#include "core/Thread.h"

namespace ppprofiler::rt {

/// For Process::ServeOutsideRequest. What a sample cannot do safely stays for a
/// later call.
void serveOutsideRequest(bool IsInSample);

/// For a thread that is about to make a library call, or has just made one.
inline void pollOutsideRequest(Thread &Self) {
  if (__builtin_expect(hasOutsideRequest(Self.recording()), false) &&
      Self.process().IsOn && !Local.IsAccounting)
    if (Uninterrupted Guard; Guard)
      serveOutsideRequest(/*IsInSample=*/false);
}

} // namespace ppprofiler::rt

#endif
