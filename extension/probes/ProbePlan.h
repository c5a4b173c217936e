// Decides which probes stand for a function's hooks. Hooks with nothing that
// can observe the current row between them share one probe.

#ifndef PPPROFILER_EXTENSION_PROBES_PROBEPLAN_H
#define PPPROFILER_EXTENSION_PROBES_PROBEPLAN_H

#include "analysis/OpenScopes.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SmallPtrSet.h"

namespace ppprofiler {

/// Whether I hands control to other code, which may have probes or take time.
bool isRealCall(const llvm::Instruction &I);

class ProbePlan {
public:
  /// A probe, or the exit from one. They are in program order within a block.
  struct Action {
    llvm::Instruction *Before = nullptr;
    /// The stack that the probe opens or the exit ends. Null for a probe whose
    /// steps leave nothing open.
    const Scope *Level = nullptr;
    /// The level that is current before a probe.
    const Scope *Around = nullptr;
    /// Empty for an exit.
    llvm::SmallVector<Hook, 2> Steps;
  };

  explicit ProbePlan(llvm::Function &F);

  llvm::ArrayRef<Action> actions() const { return Actions; }

  /// The stack at each reachable real call and terminator. It is a level.
  const llvm::MapVector<llvm::Instruction *, const Scope *> &points() const {
    return Points;
  }

  const Scope *atStartOf(const llvm::BasicBlock &Block) const {
    return Rows.atStartOf(Block);
  }

  /// A level is a stack that some probe makes current. This gives the next one
  /// out, or the empty stack.
  const Scope *outerLevel(const Scope *Level) const;

private:
  /// A hook that follows from the IR: an exit may end several rows.
  struct Event {
    llvm::Instruction *Source;
    Hook Step;
    /// The stack whose top row is entered or left.
    const Scope *Stack;
    /// Both the entry and the exit are in this run.
    bool Balanced = false;
  };
  using Run = llvm::SmallVector<Event, 4>;

  void collectRuns(llvm::BasicBlock &Block);
  void finishRun(Run &Events, const Scope *AtEnd);
  void planRun(const Run &Events);

  OpenScopes Rows;
  std::vector<Run> Runs;
  llvm::SmallPtrSet<const Scope *, 8> Levels;
  llvm::MapVector<llvm::Instruction *, const Scope *> Points;
  std::vector<Action> Actions;
};

} // namespace ppprofiler

#endif
