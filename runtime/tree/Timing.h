// Divides a thread's wall time among its exactly timed nodes, and decides which
// nodes those are.

#ifndef PPPROFILER_TREE_TIMING_H
#define PPPROFILER_TREE_TIMING_H

#include "process/Thread.h"

namespace ppprofiler::rt {

/// The nearest timed node at or above N; null outside all of them.
Node *ownerOf(Thread &Self, Node &N);

/// Charges the time since the last event to the owner of Context, and returns
/// the present time.
uint64_t account(Thread &Self, Node &Context);

/// The same for an entry or exit, whose own cost is left out.
uint64_t accountEvent(Thread &Self, Node &Context);

/// Leaves the time since the last event out, as the runtime's own.
uint64_t accountOverhead(Thread &Self);

/// Says where the time goes from now on, for a reader to finish the account.
void setOwner(Thread &Self, Node &Context);

/// Whether timing the edge's callee has become too dear for what it tells.
bool shouldStopTiming(const Thread &Self, const Edge &Taken, uint64_t Now);

void beginTimedCall(Thread &Self, const Edge &Taken, uint64_t Now);
void finishTimedCall(Thread &Self, Node &Callee, bool Recursed, uint64_t Now);

/// Measures what a timed event costs.
void calibrateEvents();

/// Spans code that writes the accounts, which a sample must then leave alone.
class Accounting {
public:
  Accounting() {
    Local.IsAccounting = true;
    signalFence();
  }
  ~Accounting() {
    signalFence();
    Local.IsAccounting = false;
  }
};

} // namespace ppprofiler::rt

#endif
