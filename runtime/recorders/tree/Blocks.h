// The blocks in which probes count: one for each machine function on each call
// path of a thread. Its counters and slots are in the file. Nothing that the
// runtime needs is, as a forked child finds zeros there.

#ifndef PPPROFILER_RECORDERS_TREE_BLOCKS_H
#define PPPROFILER_RECORDERS_TREE_BLOCKS_H

#include "CallTree.h"
#include "core/Code.h"

namespace ppprofiler::rt {

/// A function that begins a region gets another block for the length of it.
struct Block : PairKey {
  TreeThread *Home;
  Code *Running;
  abi2::BlockHeader *Header;
  /// The first to call it, which is older; for a region, the block around it.
  /// Null for a root.
  Block *Caller;
  Function *Region;
  /// Where the thread was before the last entry that the runtime saw.
  abi2::Slot *EnteredFrom;
  Block *Older;
  /// Its counters as they were when recording stopped.
  uint64_t *HeldCounters;
  /// In its record. Both are zero for a block that has none.
  format::Id *NodeIds;
  format::Id Id;
  /// The caller's slot; for a region, the scope that began it.
  uint32_t Origin;
  /// Regions that were counted but found no room, and have yet to end.
  uint32_t UnplacedRegions;
  /// Its caller stores no position before it calls again, as with a callback or
  /// a signal handler. So its exit puts EnteredFrom back.
  bool RestoresPosition;

  /// By scope; null for one that has not been entered. It follows the block.
  Node **nodes() { return reinterpret_cast<Node **>(this + 1); }
  abi2::Slot &slot(uint32_t Index) const { return slotOf(*Header, Index); }
  /// The position of a function that has stored none yet.
  abi2::Slot &ownSlot() const { return slot(Running->SlotCount); }
  uint64_t *counters() const {
    return reinterpret_cast<uint64_t *>(Header) - Running->CounterCount;
  }

  /// The node of that scope, or else of the nearest one around it.
  Node &nodeAround(uint32_t Scope);
};

/// A slot, and the block that it is in.
struct Spot {
  Block *In = nullptr;
  uint32_t Index = 0;

  abi2::Slot &slot() const { return In->slot(Index); }
  abi2::SlotInfo info() const { return In->Running->Slots[Index]; }
  uint32_t scope() const { return In->Running->scopeOf(Index); }
  Node &node() const { return In->nodeAround(scope()); }
};

/// Finds any thread's block by an address in it. All zero bytes is an empty
/// map.
class BlockMap {
public:
  /// A block's header is aligned to this.
  static constexpr uintptr_t Granule = 32;

  /// These two give null for memory that is no block of the tree's.
  Block *find(const abi2::BlockHeader &Header) const;
  Spot find(const abi2::Slot &Any) const;

  /// Needs the ProcessLock.
  bool add(Process &P, Block &Made);

private:
  struct Page;
  Block *around(uintptr_t Address) const;

  PairMap Pages;
};

/// Null if adopt is needed.
Block *findAdopted(TreeThread &Self, Block &Any);

// These must be called while Uninterrupted. Null means that there is no room.

/// Room in the file for Counters words below the result, and Above bytes from
/// it on.
void *allocateStorage(TreeThread &Self, uint32_t Counters, uint64_t Above);
Block *makeRootBlock(TreeThread &Self, Node &Root);

/// The block of a function that is called from there. Restores asks for
/// Block::RestoresPosition.
Block *calleeBlock(TreeThread &Self, Spot From, Code &Running, bool Restores);

/// The function's one block below the overflow root.
Block *overflowBlock(TreeThread &Self, Code &Running);

/// The block in which Outer's function goes on, inside the node of a region.
Block *regionBlock(TreeThread &Self, Block &Outer, uint32_t Scope,
                   Node &Region);

/// Makes the scope's node, if it has none.
Node *enterScope(TreeThread &Self, Block &Own, uint32_t Scope);

/// The same path in this thread's tree, for a block that a fiber brought from
/// another thread, or a forked child from its parent.
Block *adopt(TreeThread &Self, Block &Any);

} // namespace ppprofiler::rt

#endif
