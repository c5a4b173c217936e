// Makes an exception that leaves a function pass through code of that function.

#ifndef PPPROFILER_EXTENSION_ANALYSIS_UNWINDING_H
#define PPPROFILER_EXTENSION_ANALYSIS_UNWINDING_H

#include "analysis/Hooks.h"

namespace ppprofiler {

/// Whether an exception may leave the function through Call, and an invoke
/// could stand in its place.
bool mayUnwindToCaller(const llvm::CallInst &Call);

bool usesFunclets(const llvm::Function &F);

/// Whether F may get a cleanup pad for its probes. If not, an exception skips
/// its exit, as a longjmp does.
bool admitsCleanupPads(const llvm::Function &F);

/// An exception that matches none of a pad's clauses passes it by. After this
/// it lands and goes to a new resume. Returns the new resumes.
llvm::SmallVector<llvm::ResumeInst *>
landUnmatchedExceptions(llvm::Function &F);

/// A personality of the C or C++ kind that M already has; may be null.
llvm::Constant *personalityInUse(llvm::Module &M);

/// For MinGW, where no reference can be weak: a personality that M's link is
/// sure to have, or null. Without pads an exception skips exits, as a jump
/// does.
llvm::Constant *linkedSehPersonality(llvm::Module &M);

/// Gives each call in a funclet the bundle without which it would be dropped.
void bindCallsToFunclets(llvm::Function &F);

/// M's function of that name, or else a weak declaration.
llvm::Function *declareWeakly(llvm::Module &M, llvm::StringRef Name);

/// For a module whose only resumes are ours: lets it link with no unwinder.
void makeUnwinderOptional(llvm::Module &M);

/// Appends a block that holds only a cleanup landing pad. F needs a
/// personality. The type, if known from an earlier pad, saves a search.
llvm::LandingPadInst *createCleanupPad(llvm::Function &F,
                                       llvm::Type *ExceptionType = nullptr);

/// Adds an exit hook to each way out by exception that is not yet a resume.
void addExitsForUnwinding(llvm::Function &F, HookInserter &Hooks);

} // namespace ppprofiler

#endif
