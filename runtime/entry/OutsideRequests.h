// Serves `ppprofiler control`, which writes its request into the process's
// record in the file, and waits there for the answer.

#ifndef PPPROFILER_ENTRY_OUTSIDEREQUESTS_H
#define PPPROFILER_ENTRY_OUTSIDEREQUESTS_H

#include "core/Control.h"
#include "core/Locks.h"
#include "core/Thread.h"

namespace ppprofiler::rt {

/// Whether the thread is at a point where the program itself could call the
/// loader, with its vector registers saved. Only switching the heap on needs
/// that.
enum class Loader : bool { OutOfReach, MayBeCalled };

/// What cannot be done safely now stays for a later call.
void serveOutsideRequest(Loader Reach);
/// For Process::ServeOutsideRequest. Call it while Uninterrupted.
void serveOutsideRequestInSample(uintptr_t Address);

/// For a thread that is about to make a library call, or has just made one.
inline void pollOutsideRequest(Thread &Self,
                               Loader Reach = Loader::OutOfReach) {
  if (__builtin_expect(hasOutsideRequest(Self.recording()), false) &&
      !Local.IsAccounting)
    serveOutsideRequest(Reach);
}

} // namespace ppprofiler::rt

#endif
