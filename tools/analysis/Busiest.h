// The row to look at first, where wall time would point at a thread that only
// waits for the others, as `main` does in a join.

#ifndef PPPROFILER_TOOLS_ANALYSIS_BUSIEST_H
#define PPPROFILER_TOOLS_ANALYSIS_BUSIEST_H

#include "analysis/Totals.h"

namespace ppprofiler {

/// The function with the most CPU time of its own, if the one with the most
/// wall time mostly waited while other threads worked. Otherwise NoLabel.
/// Figures is indexed by row.
Label busiestBehindWaiter(const View &Shown, llvm::ArrayRef<Totals> Figures);

} // namespace ppprofiler

#endif
