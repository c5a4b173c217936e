// Gives every segment of a function its exact count, with as few additions as
// that takes.
//
// A segment ends with its block, or with a call that may not return. Flow
// leaves the function there, and what comes back is counted afresh. So counts
// stay exact through exceptions, longjmp, exit and fork. Only a thread that is
// stopped between calls leaves a function unbalanced, by one. The calls of a
// function, inlined or not, always have a counter, and so stay exact even then.

#ifndef PPPROFILER_EXTENSION_PLAN_COUNTS_H
#define PPPROFILER_EXTENSION_PLAN_COUNTS_H

#include "plan/Pieces.h"

namespace ppprofiler {

/// Fills the counts of the plan's points, sites and loops, and its additions,
/// sums and pieces. F must have no hooks left.
void planCounts(llvm::Function &F, const ModuleFacts &Facts,
                const llvm::TargetLibraryInfo &Library, PieceTable &Pieces,
                CodePlan &Plan);

} // namespace ppprofiler

#endif
