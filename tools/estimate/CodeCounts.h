// Adds up the counts of each machine function over its paths and threads, for
// the compiler.

#ifndef PPPROFILER_TOOLS_ESTIMATE_CODECOUNTS_H
#define PPPROFILER_TOOLS_ESTIMATE_CODECOUNTS_H

#include "estimate/BlockCounts.h"

namespace ppprofiler {

/// Leaves out code that has no counts of branches.
std::vector<CountedCode> readCountedCode(const ProcessInput &In,
                                         const BlockTable &Blocks,
                                         const NodePlaces &Places,
                                         const CountReader &Counts);

} // namespace ppprofiler

#endif
