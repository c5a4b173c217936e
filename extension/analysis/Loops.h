// Marks that count the runs of loops' bodies. They go in before the vectoriser
// and the unroller change how often a loop goes round, and none is inside a
// loop that could be vectorised.

#ifndef PPPROFILER_EXTENSION_ANALYSIS_LOOPS_H
#define PPPROFILER_EXTENSION_ANALYSIS_LOOPS_H

#include "llvm/IR/Instructions.h"
#include "llvm/IR/PassManager.h"

namespace llvm {
class Loop;
class ScalarEvolution;
} // namespace llvm

namespace ppprofiler {

/// A call that stands for adding to a loop's count. It has the loop's location.
struct LoopMark {
  /// Null if the instruction is no mark.
  llvm::Value *Iterations = nullptr;
  /// Otherwise it is inside the loop, and adds 1 each time round.
  bool IsAfterLoop = false;

  explicit operator bool() const { return Iterations != nullptr; }
};

LoopMark asLoopMark(const llvm::Instruction &I);

/// Whether a mark's Count, at an exit of L, is how often L's header has run. It
/// no longer is once L has been vectorised or unrolled.
bool isHeaderCount(llvm::Value &Count, const llvm::Loop &L,
                   llvm::ScalarEvolution &Evolution);

/// Computes how often L goes back to its header, plus one WithLastRound. Null
/// if that takes a counter in the loop.
llvm::Value *expandTripCount(llvm::Loop &L, llvm::ScalarEvolution &Evolution,
                             bool WithLastRound, llvm::Instruction &Before);

/// Marks F's loops, unless that has been done. Returns whether it changed F.
bool markLoops(llvm::Function &F, llvm::FunctionAnalysisManager &Analyses);

/// Erases all marks, and what says that they were made.
void eraseLoopMarks(llvm::Module &M);

} // namespace ppprofiler

#endif
