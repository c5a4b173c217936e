// The self time of each node of a call tree, and of the lines and library
// functions in it, from the intervals that the runtime timed and from what it
// saw inside them. The estimate is the same at every level.

#ifndef PPPROFILER_TOOLS_ESTIMATE_NODETIME_H
#define PPPROFILER_TOOLS_ESTIMATE_NODETIME_H

#include "estimate/BlockCounts.h"
#include "format/TimeEvidence.h"

namespace ppprofiler {

/// Fills the columns of time, of its parts and of faults, the margins and the
/// spots, and adds to the process's overhead. The trees must have all their
/// calls, those of flat code too. Evidence is indexed by thread.
void estimateNodeTime(const ProcessInput &In, const CountReader &Counts,
                      llvm::ArrayRef<ThreadEvidence> Evidence);

/// The line and the library function of a position in the code of Owner; none
/// if neither is known.
std::optional<Site> spotAt(const Position &At, Label Owner,
                           const CountReader &Counts,
                           const LibraryTable &Libraries);

} // namespace ppprofiler

#endif
