// Calls that stock clang would turn into jumps or loops, but for an exit hook.

#ifndef PPPROFILER_EXTENSION_ANALYSIS_TAILCALLS_H
#define PPPROFILER_EXTENSION_ANALYSIS_TAILCALLS_H

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/SmallPtrSet.h"
#include "llvm/IR/Instructions.h"

namespace ppprofiler {

/// The straight way from a call to a ret, on which nothing else has an effect.
class ReturnPath {
public:
  static std::optional<ReturnPath> after(llvm::CallInst &Call);

  /// Whether the code generator could make the call a jump.
  bool allowsJump() const;
  /// Whether a recursive call could become a loop, with an accumulator or not.
  bool allowsLoop() const;
  bool hasExitHooks() const;

  /// Ends Block with copies of the call and the path, less its
  /// hooks. Returns the copy of the call.
  llvm::CallInst *copyInto(llvm::BasicBlock &Block) const;

  /// Gives the call a ret of its own, and moves the path's hooks before it.
  void hoistExitHooks() const;

private:
  /// What a PHI on the path stands for.
  llvm::Value *resolve(llvm::Value *V) const;
  bool carriesResult(llvm::Value *V) const;

  llvm::CallInst *Call = nullptr;
  /// Ends with the ret, and has no branches or PHIs.
  llvm::SmallVector<llvm::Instruction *, 8> Steps;
  llvm::SmallDenseMap<llvm::Value *, llvm::Value *, 4> Phis;
};

/// Moves the exit hooks that follow these calls, all of one function, to before
/// them. Returns whether there were any.
bool hoistExitsAbove(llvm::ArrayRef<llvm::CallInst *> Calls);

/// The tail calls that may be part of an endless chain of tail calls. The
/// others need not jump to keep the stack bounded.
llvm::SmallPtrSet<llvm::CallInst *, 16> findCyclicTailCalls(
    llvm::Module &M,
    llvm::function_ref<bool(const llvm::CallBase &)> StaysInLibrary);

} // namespace ppprofiler

#endif
