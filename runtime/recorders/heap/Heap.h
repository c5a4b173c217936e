// The memory that a process has allocated and not freed, and who allocated each
// part: the allocator's blocks, anonymous mappings, and the blocks that the
// program says it has cut from either. One lock orders all changes, so that the
// peak is exact. Signals are not held: no handler may allocate in the middle of
// an allocation.
//
// To free what is not known does nothing, so the heap may begin at any time.

#ifndef PPPROFILER_RECORDERS_HEAP_HEAP_H
#define PPPROFILER_RECORDERS_HEAP_HEAP_H

#include "BlockTree.h"
#include "SmallBlocks.h"
#include "core/Locks.h"
#include "core/Process.h"
#include "os/LoadedCode.h"

namespace ppprofiler::rt {

/// All zero bytes is an empty heap, which is what a forked child must find.
class Heap {
public:
  // The allocator's blocks.

  /// A block of the same address is taken to have been freed unseen.
  void add(Recording &Now, const LiveBlock &Block);
  /// Call it before the block is freed, as its address may then be another's.
  LiveBlock remove(Recording &Now, uintptr_t Address, bool IsShortLived);
  /// Undoes a remove.
  void putBack(Recording &Now, const LiveBlock &Block, bool WasShortLived);
  /// Undoes an add.
  void forget(Recording &Now, uintptr_t Address);
  /// The block at that address, which stays.
  LiveBlock find(Recording &Now, uintptr_t Address);

  // Mappings, which may be split. One without an owner is only reserved.

  /// It takes the place of whatever was there. IsNew is false to undo an unmap.
  void map(Recording &Now, const LiveBlock &Pages, bool IsNew = true);
  /// Gives the mapping that held the first byte; its Address is zero if none.
  LiveBlock unmap(Recording &Now, os::AddressRange Pages);
  /// Gives Owner the reserved pages in the range; null makes all reserved.
  void commit(Recording &Now, os::AddressRange Pages, HeapOwner *Owner);

  // The blocks of a program's own pools. Their bytes are lent by the block or
  // the mapping around them, if there is one, and they go when that does.

  /// It takes the place of any that it overlaps.
  void addPooled(Recording &Now, LiveBlock Block);
  void removePooled(Recording &Now, os::AddressRange Within);

  /// Forgets all blocks, and clears their owners' figures.
  void reset(Recording &Now);

  const uint64_t &liveBytes() const { return LiveBytes; }

private:
  class Held;

  bool number(HeapOwner &Owner);
  void insert(Recording &Now, const LiveBlock &Block);
  void insertLarge(Recording &Now, const LiveBlock &Block);
  LiveBlock erase(Recording &Now, uintptr_t Address);
  LiveBlock eraseLarge(Recording &Now, uintptr_t Address);
  void insertPages(Recording &Now, const LiveBlock &Pages);
  void erasePages(Recording &Now, os::AddressRange Pages);
  void erasePooled(Recording &Now, os::AddressRange Within);
  void changeLive(Recording &Now, const HeapOwner &Owner, uint64_t Bytes);

  ImpatientLock Lock;
  uint64_t LiveBytes;
  uint64_t MostBytes;
  /// The part of LiveBytes in pools' blocks, and the most that it has been
  /// while the heap was at its present peak.
  uint64_t PooledBytes;
  uint64_t PooledAtPeak;
  /// By HeapOwner::Number, which starts at 1.
  HeapOwner **Owners;
  uint32_t OwnerCount;
  uint32_t OwnerCapacity;
  /// Whatever Small cannot hold.
  BlockTree Large;
  BlockTree Mappings;
  BlockTree Pooled;
  SmallBlocks Small;
};

} // namespace ppprofiler::rt

#endif
