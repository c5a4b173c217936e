// Divides a thread's wall time among its exactly timed nodes, and decides which
// nodes those are.

#ifndef PPPROFILER_RECORDERS_TREE_TIMING_H
#define PPPROFILER_RECORDERS_TREE_TIMING_H

#include "TreeThread.h"

namespace ppprofiler::rt {

/// The nearest timed node at or above N; null outside all of them.
Node *ownerOf(TreeThread &Self, Node &N);

/// Charges the time since the last event to the owner of Context, and returns
/// the present time.
uint64_t account(TreeThread &Self, Node &Context);

/// The same for an entry or exit, whose own cost is left out.
uint64_t accountEvent(TreeThread &Self, Node &Context);

/// Leaves the time since the last event out, as the runtime's own.
uint64_t accountOverhead(TreeThread &Self);

/// Says where the time goes from now on, for a reader to finish the account.
void setOwner(TreeThread &Self, Node &Context);

/// Whether timing Callee has become too dear for what it tells.
bool shouldStopTiming(const TreeThread &Self, const Node &Callee, uint64_t Now);

void beginTimedCall(TreeThread &Self, Node &Callee, uint64_t Now);
void finishTimedCall(TreeThread &Self, Node &Callee, uint64_t Now);

/// Measures what a timed event costs, in nanoseconds.
uint64_t calibrateEvents(Process &P);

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
