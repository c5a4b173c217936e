// Which inlined functions are open at each point of a function. The hooks that
// came with them tell; the function's own entry hook must be gone.

#ifndef PPPROFILER_EXTENSION_ANALYSIS_OPENSCOPES_H
#define PPPROFILER_EXTENSION_ANALYSIS_OPENSCOPES_H

#include "analysis/Hooks.h"

#include "llvm/ADT/DenseMap.h"

#include <deque>

namespace ppprofiler {

/// An inlined function, inside all those around it. Equal stacks of functions
/// are one object. The outermost scope is the function that holds the others.
struct Scope {
  /// Both are null for the outermost.
  const Scope *Outer = nullptr;
  SourceFunction Top;
  unsigned Depth = 0;

  bool empty() const { return Depth == 0; }
};

/// The optimiser may merge paths on which different scopes are open, and an
/// exception skips exits. A block therefore starts with the scopes that all
/// ways into it share, and the others end on the way.
class OpenScopes {
public:
  explicit OpenScopes(llvm::Function &F);

  const Scope *outermost() const { return &Stacks.front(); }

  /// Null for a block that cannot be reached.
  const Scope *atStartOf(const llvm::BasicBlock &Block) const {
    return AtStart.lookup(&Block);
  }

  /// An exit also ends the scopes inside its own, and ends nothing if its own
  /// is not open.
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
