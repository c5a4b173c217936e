// Gives the counts of flat code call paths. They are exact by function, by site
// and by caller. A function with several paths has its counts divided among
// them by their calls, so paths depend on counts alone, and are the same on
// every run.

#ifndef PPPROFILER_TOOLS_ESTIMATE_FLATCOUNTS_H
#define PPPROFILER_TOOLS_ESTIMATE_FLATCOUNTS_H

#include "estimate/BlockCounts.h"

namespace ppprofiler {

/// Call it once the trees have the counts of all other code.
void readFlatCounts(const ProcessInput &In, const BlockTable &Blocks,
                    const NodePlaces &Places, CountReader &Counts);

/// The paths and counts of some flat blocks of one thread, taken by themselves.
CallTree treeOfFlatCounts(const ProcessInput &In,
                          llvm::ArrayRef<const Block *> Blocks,
                          CountReader &Counts);

} // namespace ppprofiler

#endif
