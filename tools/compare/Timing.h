// Counts are exact, but clocks and threads make some of them depend on timing:
// how often a loop goes round, and which thread takes a task. These take that
// out of a comparison, and change nothing where the two sides agree.

#ifndef PPPROFILER_TOOLS_COMPARE_TIMING_H
#define PPPROFILER_TOOLS_COMPARE_TIMING_H

#include "compare/PathChanges.h"

namespace ppprofiler {

struct Polling {
  /// The call or the loop that waits, or reads a clock.
  SiteTotals Where;
  Change Count;
};

struct EvenedRounds {
  /// The one that changed most comes first.
  std::vector<Polling> Waits;
  /// The part of the base's figure that was compared by the round.
  uint64_t Scaled = 0;
};

/// Where a loop waits or reads a clock in each round, scales the side with more
/// rounds down to those of the other. So it does where a loop outside the
/// regions goes round with their Items. Waits whose counts differ are removed.
EvenedRounds evenOutRounds(PathChanges &Paths, const View &Shown,
                           llvm::ArrayRef<Change> Items);

/// Cancels what a function gained under one thread's first function against
/// what it lost under another's.
void cancelMovesBetweenThreads(PathChanges &Paths);

} // namespace ppprofiler

#endif
