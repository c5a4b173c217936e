// The counters of flat code: one block for each machine function in each
// thread.

#ifndef PPPROFILER_RECORDERS_TREE_FLATBLOCKS_H
#define PPPROFILER_RECORDERS_TREE_FLATBLOCKS_H

#include "core/Code.h"
#include "core/Recorder.h"

namespace ppprofiler::rt {

struct TreeThread;
struct FlatBlock;

/// Its key is where its site's slot is in the block, and the address.
struct TargetEdge : PairKey {
  format::TargetRecord *Record;
  /// Counting is all that a call needs.
  bool IsSettled;
};

struct FlatState {
  /// It changes under the ProcessLock, as other threads walk the list.
  FlatBlock *Newest;
  /// The last target that led to no known function, as its first call is next.
  TargetEdge *Unnamed;
};

/// Recorder.h says what these two are for.
void *enterFlatCode(TreeThread &Self, const Probe &Seen);
void countFlatTarget(TreeThread &Self, const Probe &Seen, void *Given,
                     uintptr_t Address);

/// The id of the thread's block for Running; zero if it has none.
format::Id countersOf(TreeThread &Self, Code &Running);

inline uintptr_t targetKey(const void *Block, uint32_t Slot) {
  return addressOf(Block) - (Slot + uintptr_t{1}) * sizeof(uint64_t);
}

// These need the ProcessLock.

/// Any of a forked child's running functions may still count in its parent's
/// blocks, so it takes them all over.
void inheritFlatBlocks(TreeThread &Child, const TreeThread &Parent);
/// See format::CountersRecord::Excluded.
void pauseFlatCounts(TreeThread &Any);
void unpauseFlatCounts(TreeThread &Any);
void clearFlatCounts(TreeThread &Any);

} // namespace ppprofiler::rt

#endif
