// What the probes of all levels have in common: counters below a block, and
// requests around calls.
//
// An emitter first adds straight code, and splits blocks last, from the end
// backwards. Each split then moves few instructions, however long the block.

#ifndef PPPROFILER_EXTENSION_PROBES_EMITTER_H
#define PPPROFILER_EXTENSION_PROBES_EMITTER_H

#include "plan/LayoutWriter.h"
#include "probes/Forms.h"
#include "probes/Stubs.h"

namespace ppprofiler {

class Emitter {
public:
  Emitter(llvm::Function &F, const CodePlan &Plan, LayoutWriter &Layouts,
          Stubs &Shared);

protected:
  /// A call to a stub that is to run only if its condition holds. Its result is
  /// otherwise Skipped.
  struct Guard {
    llvm::Value *Condition = nullptr;
    llvm::Value *Skipped = nullptr;
  };

  /// Call it first, so that probes lie in the place of the code that they
  /// precede.
  void emitLabels();
  /// Does nothing in code that has no labels.
  void label(uint32_t Place);
  /// Gives the function's first instruction after its fixed allocas.
  llvm::Instruction &moveToPrologue();
  llvm::Value *block() {
    return ChangingBlock ? Builder.load(Builder.getPtrTy(), ChangingBlock)
                         : Block;
  }
  /// A signal handler's calls of flat code count in the same block, so each
  /// addition must be one instruction. Optimised code needs no help with that.
  void add(llvm::Value *Counter, llvm::Value *Amount);
  /// The same by assembly, which no later pass merges with another. False if
  /// there can be none.
  bool addByAssembly(llvm::Value *Counter, llvm::Value *Amount);
  llvm::CallInst *request(EventIndex Which, llvm::Value *Argument) {
    return Shared.call(Builder, Stub::CallOut, Layout.event(Which), block(),
                       Argument);
  }
  void emitAdditions();
  void countBytes(const PlannedSite &Site);
  void emitRequestsAround(const PlannedSite &Site);
  /// Erases the calls of ppprofiler.h, and makes the guards and the invokes.
  void finish();

  llvm::Function &F;
  const CodePlan &Plan;
  Stubs &Shared;
  Forms Form;
  WrittenLayout Layout;
  ProbeBuilder Builder;
  llvm::Value *Block = nullptr;
  /// It holds the block, in a function whose requests change that.
  llvm::AllocaInst *ChangingBlock = nullptr;
  llvm::DenseMap<llvm::Instruction *, Guard> Guards;
  llvm::DenseMap<llvm::Instruction *, llvm::BasicBlock *> UnwindTargets;

private:
  llvm::CallInst *requestIf(Contention When, EventIndex Which,
                            llvm::Value *Object);
  void guard(llvm::Instruction &Call);
};

} // namespace ppprofiler

#endif
