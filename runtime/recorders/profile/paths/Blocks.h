// The blocks in which probes count: one for each machine function on each call
// path of a thread. Its counters and slots are in the file. Nothing that the
// runtime needs is, as a forked child finds zeros there.

#ifndef PPPROFILER_RECORDERS_PROFILE_PATHS_BLOCKS_H
#define PPPROFILER_RECORDERS_PROFILE_PATHS_BLOCKS_H

#include "CallTree.h"
#include "core/Code.h"

namespace ppprofiler::rt {

struct BlockKey {
  /// The node of its outermost scope; the caller's, if that is no function.
  Node *Entered;
  Code *Running;
};

/// A function that begins a region gets another block for the length of it.
struct Block : BlockKey {
  PathThread *Home;
  abi::BlockHeader *Header;
  /// The first to call it, which is older; for a region, the block around it.
  /// Null for a root.
  Block *Caller;
  Function *Region;
  /// Where the thread was before the last entry that the runtime saw.
  abi::Slot *EnteredFrom;
  Block *Older;
  /// Another thread's block that it has last stood in for, as a fiber had
  /// brought that along.
  Block *Moved;
  /// Its counters as they were when recording stopped.
  uint64_t *HeldCounters;
  /// In its record. Both are zero for a block that has none.
  format::Id *NodeIds;
  format::Id Id;
  /// The index of the caller's slot, unless it is a region's block.
  uint32_t CallerSlot;
  /// For a region's block, the scope that began the region.
  uint32_t RegionScope;
  /// Regions that were counted but found no room, and have yet to end.
  uint32_t UnplacedRegions;
  /// Its caller stores no position before it calls again, as with a callback or
  /// a signal handler. So its exit puts EnteredFrom back.
  bool RestoresPosition;

  /// By scope; null for one that has not been entered. It follows the block.
  Node **nodes() { return reinterpret_cast<Node **>(this + 1); }
  abi::Slot &slot(uint32_t Index) const { return slotOf(*Header, Index); }
  /// The position of a function that has stored none yet.
  abi::Slot &ownSlot() const { return slot(Running->SlotCount); }
  uint64_t *counters() const {
    return reinterpret_cast<uint64_t *>(Header) - Running->CounterCount;
  }

  /// The node of that scope, or else of the nearest one around it.
  Node &nodeAround(uint32_t Scope);
  /// Any slot that stands for the scope.
  abi::Slot &slotIn(uint32_t Scope) const;
};

/// A slot, and the block that it is in.
struct Spot {
  Block *In = nullptr;
  uint32_t Index = 0;

  abi::Slot &slot() const { return In->slot(Index); }
  abi::SlotInfo info() const { return In->Running->Slots[Index]; }
  uint32_t scope() const { return In->Running->scopeOf(Index); }
  Node &node() const { return In->nodeAround(scope()); }
};

/// Finds any thread's block by an address in it. All zero bytes is an empty
/// map.
class BlockMap {
public:
  /// A block's header is aligned to this.
  static constexpr uintptr_t Granule = 32;

  /// These give null for memory that is no block of the tree's.
  Block *findByHeader(uintptr_t Address) const;
  Block *find(const abi::BlockHeader &Header) const {
    return findByHeader(addressOf(&Header));
  }
  Spot find(const abi::Slot &Any) const;

  /// Needs the ProcessLock.
  bool add(Process &P, Block &Made);

private:
  struct PageKey {
    uintptr_t Number;
  };
  struct Page;
  Block *around(uintptr_t Address) const;

  Map<PageKey, Page> Pages;
};

/// A block that puts the position back serves one place on one path. All slots
/// that have this key stand for that, so it does not matter which is restored.
struct RestoringKey {
  BlockKey Own;
  Node *Caller;
  Code *CallerCode;
  uint64_t CallerSlot;
};

struct RestoringBlock : RestoringKey {
  Block *Found;
};

struct ForeignKey {
  Block *Foreign;
};

struct Adoption : ForeignKey {
  Block *Own;
};

struct CodeKey {
  Code *Running;
};

struct NewestOfCode : CodeKey {
  Block *Found;
};

/// How one thread finds its blocks, and where it puts new ones.
struct OwnBlocks {
  Map<BlockKey, Block> Plain;
  Map<RestoringKey, RestoringBlock> Restoring;
  Map<ForeignKey, Adoption> Adopted;
  /// Only for code that has run inside a recursion, or past the size cap.
  Map<CodeKey, NewestOfCode> Newest;
  /// What is left of the last record that holds blocks, and the sum of all.
  struct StorageRun {
    uintptr_t Next;
    uintptr_t End;
    uint64_t Taken;
  } Storage;
};

/// Null if adopt is needed.
Block *findAdopted(PathThread &Self, Block &Any);

// These must be called while Uninterrupted. Null means that there is no room.

/// Room in the file for Counters words below the result, and Above bytes from
/// it on.
void *allocateStorage(PathThread &Self, uint32_t Counters, uint64_t Above);
Block *makeRootBlock(PathThread &Self, Node &Root);

/// The block of a function that is called from there. Restores asks for
/// Block::RestoresPosition.
Block *calleeBlock(PathThread &Self, Spot From, Code &Running, bool Restores);

/// The function's one block below the overflow root.
Block *overflowBlock(PathThread &Self, Code &Running);

/// The block in which Outer's function goes on, inside the node of a region.
Block *regionBlock(PathThread &Self, Block &Outer, uint32_t Scope,
                   Node &Region);

/// Makes the scope's node, if it has none.
Node *enterScope(PathThread &Self, Block &Own, uint32_t Scope);

/// The same path in this thread's tree, for a block that a fiber brought from
/// another thread, or a forked child from its parent.
Block *adopt(PathThread &Self, Block &Any);

} // namespace ppprofiler::rt

#endif
