// Samples come once a tick, so they miss the end of each timed interval, and
// all of one that is shorter. That time is divided by what the hot nodes' calls
// took while they were still timed.

#ifndef PPPROFILER_TOOLS_FORMAT_UNSAMPLEDTIME_H
#define PPPROFILER_TOOLS_FORMAT_UNSAMPLEDTIME_H

#include "model/CallTree.h"

namespace ppprofiler {

/// What a file says of one node's timed interval.
struct IntervalEvidence {
  uint64_t TimedCalls = 0;
  uint64_t IntervalNs = 0;
  /// The part of it that was given to samples, and to waits.
  uint64_t SampledNs = 0;
  uint64_t WaitNs = 0;
};

/// Moves self time from timed nodes to the untimed calls below them, at most
/// BlindNs from each. Evidence is indexed by node.
void divideUnsampledTime(CallTree &Tree,
                         llvm::ArrayRef<IntervalEvidence> Evidence,
                         uint64_t BlindNs);

} // namespace ppprofiler

#endif
