// The blocks that a process has allocated and not freed, and who allocated
// each. One lock orders all changes, so that the peak is exact. Signals are not
// held: no handler may allocate in the middle of an allocation.

#ifndef PPPROFILER_RECORDERS_HEAP_HEAP_H
#define PPPROFILER_RECORDERS_HEAP_HEAP_H

#include "core/Process.h"

namespace ppprofiler::rt {

struct LiveBlock {
  uintptr_t Address;
  uint64_t Size;
  /// Null if the block is not known.
  format::HeapRecord *Owner;
};

/// All zero bytes is an empty heap, which is what a forked child must find.
class Heap {
public:
  /// A block of the same address is taken to have been freed unseen.
  void add(Recording &Now, LiveBlock Block);
  /// Call it before the block is freed, as its address may then be another's.
  LiveBlock remove(Recording &Now, uintptr_t Address, bool IsShortLived);
  /// Undoes a remove.
  void putBack(Recording &Now, LiveBlock Block, bool WasShortLived);
  /// Undoes an add.
  void forget(Recording &Now, uintptr_t Address);
  /// Forgets all blocks, and clears their owners' figures.
  void reset(Recording &Now);

private:
  class Held;

  LiveBlock &placeOf(uintptr_t Address) const;
  bool makeRoom();
  void insert(Recording &Now, LiveBlock Block);
  LiveBlock erase(Recording &Now, uintptr_t Address);
  void changeLive(Recording &Now, format::HeapRecord &Owner, uint64_t Bytes);

  uint32_t Lock;
  bool IsStuck;
  /// Open addressing, at most half full.
  LiveBlock *Table;
  uint64_t Capacity;
  uint64_t Count;
  uint64_t LiveBytes;
  uint64_t MostBytes;
};

} // namespace ppprofiler::rt

#endif
