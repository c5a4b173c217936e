// Takes the hooks of inlined functions out of a loop that only they would keep
// from being vectorised. The calls that they stood for are counted after the
// loop instead, exactly and on their own paths. Samples still find their
// code, by its locations.

#ifndef PPPROFILER_EXTENSION_ANALYSIS_LOOPHOOKS_H
#define PPPROFILER_EXTENSION_ANALYSIS_LOOPHOOKS_H

#include "analysis/Chunks.h"
#include "analysis/Hooks.h"

#include "llvm/IR/PassManager.h"

namespace llvm {
class Loop;
} // namespace llvm

namespace ppprofiler {

/// A call that stands for a balanced row of hooks, run a number of times.
struct RepeatMark {
  /// Null if the instruction is no such mark.
  llvm::Value *Times = nullptr;

  explicit operator bool() const { return Times != nullptr; }
};

inline constexpr llvm::StringLiteral RepeatMarkName = "__ppp_repeat";

RepeatMark asRepeatMark(const llvm::Instruction &I);
llvm::SmallVector<Hook> hooksOf(const llvm::Instruction &Mark);

struct MovedHooks {
  /// A hook was on a branch, which the optimiser may now be able to remove.
  bool FreedBranch = false;
  /// If it has counts, they are right only once the caller has run it in
  /// chunks.
  LongLoop Long;
};

/// Replaces the hooks in L with marks at its exit. Nothing is changed if L has
/// none, or could not be vectorised without them either. L must be in
/// simplified form. The dominator tree and the loops stay valid.
std::optional<MovedHooks>
moveHooksOutOf(llvm::Loop &L, llvm::FunctionAnalysisManager &Analyses);

} // namespace ppprofiler

#endif
