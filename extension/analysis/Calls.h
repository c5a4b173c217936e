// Tells the calls that reach other code from those that only look like calls.

#ifndef PPPROFILER_EXTENSION_ANALYSIS_CALLS_H
#define PPPROFILER_EXTENSION_ANALYSIS_CALLS_H

#include "llvm/IR/Instructions.h"

namespace ppprofiler {

/// Whether I hands control to other code, which may have probes or take time.
bool isRealCall(const llvm::Instruction &I);

/// The function that Call names, through any alias; null if it is indirect.
llvm::Function *namedCallee(const llvm::CallBase &Call);

/// The symbol that Call names; for an intrinsic, that of the library function
/// that it becomes. Empty for an indirect call.
std::string calleeSymbol(const llvm::CallBase &Call);

/// Where code goes that must run when Call returns, and only then.
llvm::Instruction *pointAfter(llvm::CallBase &Call);

/// Whether F is a few instructions that neither call, loop nor hold assembly.
/// Hooks do not count.
bool isMomentary(const llvm::Function &F);

/// About how many machine instructions I becomes.
unsigned machineInstructions(const llvm::Instruction &I);

} // namespace ppprofiler

#endif
