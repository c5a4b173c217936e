// Expresses the instructions that a function executes as a weighted sum of its
// counts. Where no count tells which way a branch went, LLVM's guess does.

#ifndef PPPROFILER_EXTENSION_PLAN_WORK_H
#define PPPROFILER_EXTENSION_PLAN_WORK_H

#include "plan/Counts.h"

namespace ppprofiler {

/// Fills Plan.Weights. The plan must have its counts.
void estimateWork(llvm::Function &F, const PointIndex &Index, CodePlan &Plan);

} // namespace ppprofiler

#endif
