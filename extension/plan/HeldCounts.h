// Counts that a loop holds in a register, and adds to their counters as it
// ends. Such a loop is an innermost one that calls nothing, so only a fault or
// a signal can keep it from its exits.

#ifndef PPPROFILER_EXTENSION_PLAN_HELDCOUNTS_H
#define PPPROFILER_EXTENSION_PLAN_HELDCOUNTS_H

#include "plan/CodePlan.h"

#include <deque>

namespace llvm {
class DominatorTree;
class LoopInfo;
} // namespace llvm

namespace ppprofiler {

struct HoldingLoop {
  llvm::BasicBlock *Header = nullptr;
  /// Whoever splits an edge inside the loop adds the new block.
  llvm::SmallPtrSet<const llvm::BasicBlock *, 4> Blocks;
  /// Only the loop leads to these.
  llvm::SmallVector<llvm::BasicBlock *, 2> Exits;
  /// The counter of the marks after it, if those count the header's runs.
  abi::Source Rounds = abi::NoSource;

  /// Counts the runs of an instruction in the loop. No edge may be split
  /// afterwards.
  void count(llvm::Instruction &Before, unsigned Counter, CodePlan &Plan) const;
};

/// Gives those loops exits of their own, and keeps the analyses valid. Gives
/// their marks their counter where HoldingLoop::Rounds has one.
std::deque<HoldingLoop>
findHoldingLoops(llvm::Function &F, llvm::LoopInfo &Loops,
                 llvm::DominatorTree &Dominators, const ModuleFacts &Facts,
                 const llvm::TargetLibraryInfo &Library, CodePlan &Plan);

} // namespace ppprofiler

#endif
