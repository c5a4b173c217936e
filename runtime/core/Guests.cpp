#include "Guests.h"

#include "Thread.h"
#include "os/Process.h"
#include "os/Thread.h"

namespace ppprofiler::rt {

/// After this many of the host's with none of a guest's, the host's probes run
/// at full speed again.
static constexpr uint32_t CalmEvents = 100'000;

void Guests::admit(Process &P) {
  if (!P.IsOn || isCaller(P))
    return;
  leaveParent(P);
  HostPid = P.recording().Pid;
  HostTid = os::threadId();
}

bool Guests::tellApart(Process &P) {
  if (HostPid != P.recording().Pid || os::isSandboxed() ||
      os::threadId() == HostTid) {
    EventsUntilCalm = lessOrZero(EventsUntilCalm, 1U);
    return false;
  }
  EventsUntilCalm = CalmEvents;
  Local.Position = &NoPosition;
  P.recording().noteLoss(format::LossCalls);
  return true;
}

} // namespace ppprofiler::rt
