// Divides a thread's wall time among its exactly timed nodes. Each interval
// between two readings of the clock goes to the innermost one, its owner.

#ifndef PPPROFILER_RECORDERS_PROFILE_TIME_INTERVALS_H
#define PPPROFILER_RECORDERS_PROFILE_TIME_INTERVALS_H

#include "TimeRecorder.h"

namespace ppprofiler::rt {

/// Spans code that writes the accounts, which a sample must then leave alone.
class Accounting {
public:
  Accounting() : WasOpen(Local.IsAccounting) {
    Local.IsAccounting = true;
    signalFence();
  }
  ~Accounting() {
    signalFence();
    Local.IsAccounting &= WasOpen;
  }
  Accounting(const Accounting &) = delete;
  Accounting &operator=(const Accounting &) = delete;

private:
  bool WasOpen;
};

/// The interval that has just been closed.
struct Interval {
  uint64_t EndNs;
  /// Its time on no core, as far as that was looked into, and the part of that
  /// in which the thread slept.
  uint64_t IdleNs;
  uint64_t BlockedNs;
  /// Whether another thread has taken the core from this one.
  bool WasPreempted;
};

/// The nearest timed node at or above Any.
Node &ownerOf(TimeThread &Self, Node &Any);

/// Says where the time goes from now on, for a reader to finish the account.
void setOwner(TimeThread &Self, Node &Context);

// These close the present interval. Call them while Accounting.

/// Charges it to the owner of Context. CostNs of it is the runtime's.
Interval account(TimeThread &Self, Node &Context, uint64_t CostNs = 0);
/// For the end of a call that has lasted CallNs, and may have slept. It always
/// asks the system, and takes no more than that for sleep if there is doubt.
/// The call claims InKernelNs, less the idle time, as system time.
Interval accountCall(TimeThread &Self, Node &Context, uint64_t CallNs,
                     uint64_t InKernelNs);
/// Leaves it out, as the runtime's own, but for time without a core.
uint64_t accountOverhead(TimeThread &Self);

} // namespace ppprofiler::rt

#endif
