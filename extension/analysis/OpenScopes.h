// Which rows are open at each point of a function, after inlining.

#ifndef PPPROFILER_EXTENSION_ANALYSIS_OPENSCOPES_H
#define PPPROFILER_EXTENSION_ANALYSIS_OPENSCOPES_H

#include "analysis/Hooks.h"

#include "llvm/ADT/DenseMap.h"

#include <deque>

namespace ppprofiler {

/// A stack of open rows. Equal stacks are one object.
struct Scope {
  /// Both are null for the empty stack.
  const Scope *Outer = nullptr;
  SourceFunction Top;
  unsigned Depth = 0;

  bool empty() const { return Depth == 0; }
};

/// The optimiser may merge paths on which different rows are open, and an
/// exception skips exits. A block therefore starts with the rows that all ways
/// into it share, and the others end on the way.
class OpenScopes {
public:
  explicit OpenScopes(llvm::Function &F);

  /// Null for a block that cannot be reached.
  const Scope *atStartOf(const llvm::BasicBlock &Block) const {
    return AtStart.lookup(&Block);
  }

  /// An exit also ends the rows inside its own, and ends nothing if its own is
  /// not open.
  const Scope *after(Hook Event, const Scope *Before);

private:
  const Scope *atLandingPad(const llvm::BasicBlock &Pad, const Scope *AtThrow);

  std::deque<Scope> Stacks;
  llvm::DenseMap<std::pair<const Scope *, const llvm::MDNode *>, const Scope *>
      Pushed;
  llvm::DenseMap<const llvm::BasicBlock *, const Scope *> AtStart;
  llvm::DenseMap<const llvm::BasicBlock *, SourceFunction> PadOwners;
};

} // namespace ppprofiler

#endif
