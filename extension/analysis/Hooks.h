// The calls to __ppp_enter and __ppp_exit, which mark a function's extent in
// the IR.

#ifndef PPPROFILER_EXTENSION_ANALYSIS_HOOKS_H
#define PPPROFILER_EXTENSION_ANALYSIS_HOOKS_H

#include "analysis/SourceFunction.h"

#include "llvm/IR/IRBuilder.h"

namespace ppprofiler {

inline constexpr llvm::StringLiteral EnterHookName = "__ppp_enter";
inline constexpr llvm::StringLiteral ExitHookName = "__ppp_exit";

/// Stands for a call of ppprofiler.h until the probes are placed.
inline constexpr llvm::StringLiteral RequestName = "__ppp_request";

struct Hook {
  bool Enters = false;
  /// Null if the instruction is not one of our hooks.
  SourceFunction Subject;

  explicit operator bool() const { return static_cast<bool>(Subject); }
  bool leaves() const { return Subject && !Enters; }
};

Hook asHook(const llvm::Instruction &I);

/// Whether M gives either hook's name a meaning of its own.
bool ownsHookNames(const llvm::Module &M);

/// Makes the calls for one function's own entry and exits.
class HookInserter {
public:
  explicit HookInserter(llvm::Function &F);

  void insertEntry();
  llvm::CallInst *insertExit(llvm::Instruction &Before,
                             llvm::Value *Funclet = nullptr);

  /// The entry, and an exit at each ret and resume.
  void insertAll();

private:
  llvm::CallInst *insert(llvm::StringRef HookName, llvm::Instruction &Before,
                         llvm::Value *Funclet);

  llvm::Function &F;
  llvm::GlobalVariable *Name = nullptr;
};

/// The ret or resume itself, or a call that nothing may separate from it.
llvm::Instruction &lastPointBefore(llvm::Instruction &WayOut);

/// Inserts a call that only these passes understand, declared so that it
/// changes as little as possible in what the optimiser decides.
llvm::CallInst *callMarker(llvm::IRBuilder<> &Builder, llvm::StringRef Name,
                           llvm::FunctionType *Type,
                           llvm::ArrayRef<llvm::Value *> Arguments,
                           llvm::ArrayRef<llvm::OperandBundleDef> Bundles = {});

/// Makes calls to F count as having any effect.
void forgetMemoryEffects(llvm::Function &F);

/// Erases the names that no hook uses any more.
void eraseUnusedNames(llvm::Module &M);

/// Code that is added to a function with debug information needs a location.
llvm::DebugLoc locationFor(const llvm::Instruction &Neighbour);

} // namespace ppprofiler

#endif
