// Blocks in the order of their addresses, as a treap.

#ifndef PPPROFILER_RECORDERS_HEAP_BLOCKTREE_H
#define PPPROFILER_RECORDERS_HEAP_BLOCKTREE_H

#include "core/Recorder.h"

namespace ppprofiler::rt {

struct LiveBlock {
  uintptr_t Address;
  uint64_t Size;
  /// Null if the block is not known, or is a mapping that cannot be written.
  HeapOwner *Owner;
  /// For a block of a program's own pool: who allocated the pool's memory.
  HeapOwner *Lender = nullptr;

  uintptr_t end() const { return Address + Size; }
};

/// All zero bytes is an empty one. A result lasts until the next change.
class BlockTree {
public:
  bool isEmpty() const { return !Root; }
  /// The block that starts there, or the last before it; null if none.
  const LiveBlock *atOrBefore(uintptr_t Address) const;
  /// The first block with a byte from Start up to End; null if none.
  const LiveBlock *firstWithin(uintptr_t Start, uintptr_t End) const;
  /// No other may have its address. False if there is no memory.
  bool insert(const LiveBlock &Block);
  /// Gives the block that started there; its Address is zero if none did.
  LiveBlock erase(uintptr_t Address);
  void clear();

private:
  struct Node;

  Node *Root;
  Node *Unused;
};

} // namespace ppprofiler::rt

#endif
