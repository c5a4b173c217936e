// The passes, in the order in which a default pipeline runs them.

#ifndef PPPROFILER_EXTENSION_PASSES_PASSES_H
#define PPPROFILER_EXTENSION_PASSES_PASSES_H

#include "llvm/Analysis/CGSCCPassManager.h"
#include "llvm/IR/PassManager.h"

namespace ppprofiler {

/// Puts the hooks into every function that is to have a row.
class InstrumentPass : public llvm::PassInfoMixin<InstrumentPass> {
public:
  enum class Use {
    /// Named in -passes: any target, and complete with no later pass.
    Alone,
    /// At the start of a pipeline that will end with LowerPass.
    InPipeline,
  };

  explicit InstrumentPass(Use How = Use::Alone) : How(How) {}
  llvm::PreservedAnalyses run(llvm::Module &M, llvm::ModuleAnalysisManager &);
  static bool isRequired() { return true; }

private:
  Use How;
};

/// Takes hooks out of the optimiser's way: those of trivial functions, and
/// those that would keep recursion from becoming a loop.
class SimplifyPass : public llvm::PassInfoMixin<SimplifyPass> {
public:
  llvm::PreservedAnalyses run(llvm::Function &F,
                              llvm::FunctionAnalysisManager &Analyses);
};

/// Puts in the hooks that had to wait for the hash of LLVM's own profiles.
class LateHooksPass : public llvm::PassInfoMixin<LateHooksPass> {
public:
  llvm::PreservedAnalyses run(llvm::LazyCallGraph::SCC &First,
                              llvm::CGSCCAnalysisManager &Analyses,
                              llvm::LazyCallGraph &Graph,
                              llvm::CGSCCUpdateResult &);
};

/// Notes how often each loop's body runs, before vectorising and unrolling.
class MarkLoopsPass : public llvm::PassInfoMixin<MarkLoopsPass> {
public:
  llvm::PreservedAnalyses run(llvm::Function &F,
                              llvm::FunctionAnalysisManager &Analyses);
};

/// Turns hooks and marks into probes, and gives each remaining function one.
class LowerPass : public llvm::PassInfoMixin<LowerPass> {
public:
  llvm::PreservedAnalyses run(llvm::Module &M,
                              llvm::ModuleAnalysisManager &Analyses);
  static bool isRequired() { return true; }
};

} // namespace ppprofiler

#endif
