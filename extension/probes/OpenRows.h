// Which rows are open at each point of a function, after inlining.

#ifndef PPPROFILER_EXTENSION_PROBES_OPENROWS_H
#define PPPROFILER_EXTENSION_PROBES_OPENROWS_H

#include "Hooks.h"

#include "llvm/ADT/DenseMap.h"

#include <deque>

namespace ppprofiler {

/// A stack of open rows. Equal stacks are one object.
struct RowStack {
  /// Both are null for the empty stack.
  const RowStack *Outer = nullptr;
  Row Top;
  unsigned Depth = 0;

  bool empty() const { return Depth == 0; }
};

/// The optimiser may merge paths on which different rows are open, and an
/// exception skips exits. A block therefore starts with the rows that all ways
/// into it share, and the others end on the way.
class OpenRows {
public:
  explicit OpenRows(llvm::Function &F);

  /// Null for a block that cannot be reached.
  const RowStack *atStartOf(const llvm::BasicBlock &Block) const {
    return AtStart.lookup(&Block);
  }

  /// An exit also ends the rows inside its own, and ends nothing if its own is
  /// not open.
  const RowStack *after(Hook Event, const RowStack *Before);

private:
  const RowStack *atLandingPad(const llvm::BasicBlock &Pad,
                               const RowStack *AtThrow);

  std::deque<RowStack> Stacks;
  llvm::DenseMap<std::pair<const RowStack *, const llvm::MDNode *>,
                 const RowStack *>
      Pushed;
  llvm::DenseMap<const llvm::BasicBlock *, const RowStack *> AtStart;
  llvm::DenseMap<const llvm::BasicBlock *, Row> PadOwners;
};

} // namespace ppprofiler

#endif
