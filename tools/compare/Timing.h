// Counts are exact, but threads make some of them depend on timing: how often a
// loop polls, and which thread takes a task. These take that out of a
// comparison, and change nothing where the two sides agree.

#ifndef PPPROFILER_TOOLS_COMPARE_TIMING_H
#define PPPROFILER_TOOLS_COMPARE_TIMING_H

#include "compare/PathChanges.h"

namespace ppprofiler {

struct Polling {
  /// The call or the loop that waits.
  SiteTotals Where;
  Change Count;
};

/// Removes from both sides what ran more or less often together with a wait.
/// Returns those waits, the one that changed most first.
std::vector<Polling> leaveOutPolling(PathChanges &Paths);

/// Cancels what a function gained under one thread's first function against
/// what it lost under another's.
void cancelMovesBetweenThreads(PathChanges &Paths);

} // namespace ppprofiler

#endif
