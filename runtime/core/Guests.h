// A task that clone starts with its caller's memory, and no thread-local
// variables of its own, is a guest of the caller's thread. Probes cannot tell
// the two apart, and the runtime has nowhere to keep a guest's state. So a
// guest's calls go to a scratch block, and the report says that some are
// missing.

#ifndef PPPROFILER_CORE_GUESTS_H
#define PPPROFILER_CORE_GUESTS_H

#include <stdint.h>

namespace ppprofiler::rt {

struct Process;

/// All zero bytes is a thread that has had none.
class Guests {
public:
  /// Call it on the host, before the clone.
  void admit(Process &P);

  /// Call it first in each event, to learn whether that is a guest's.
  bool isCaller(Process &P) { return HostTid && tellApart(P); }

  /// A guest has lately made calls. All probes must then miss the position, or
  /// a guest's could take it for their own.
  bool areActive() const { return EventsUntilCalm != 0; }

private:
  bool tellApart(Process &P);

  int HostTid;
  /// A forked child has no guests.
  int HostPid;
  uint32_t EventsUntilCalm;
};

} // namespace ppprofiler::rt

#endif
