// Gives a plan's points their counters: as few as stay exact.

#ifndef PPPROFILER_EXTENSION_PLAN_COUNTS_H
#define PPPROFILER_EXTENSION_PLAN_COUNTS_H

#include "plan/CodePlan.h"

namespace ppprofiler {

/// Finds the parts of a plan by their instruction.
class PointIndex {
public:
  struct Parts {
    /// These come just before the instruction.
    llvm::SmallVector<EventPoint *, 1> Points;
    PlannedSite *Site = nullptr;
    PlannedLoop *Loop = nullptr;
  };

  explicit PointIndex(CodePlan &Plan);

  /// Null if the plan has nothing there.
  const Parts *at(const llvm::Instruction &I) const {
    auto Found = ByInstruction.find(&I);
    return Found == ByInstruction.end() ? nullptr : &Found->second;
  }

private:
  llvm::DenseMap<const llvm::Instruction *, Parts> ByInstruction;
};

/// Gives each library call and loop a count.
void planCounts(llvm::Function &F, const PointIndex &Index, CodePlan &Plan);

} // namespace ppprofiler

#endif
