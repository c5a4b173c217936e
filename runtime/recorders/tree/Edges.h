// The counts of calls and of inlined entries. The runtime counts an edge while
// it watches the slot, and probes do once the edge is hot and owns the slot.
//
// A probe may be interrupted anywhere, so a slot never changes its owner.

#ifndef PPPROFILER_RECORDERS_TREE_EDGES_H
#define PPPROFILER_RECORDERS_TREE_EDGES_H

#include "TreeThread.h"

namespace ppprofiler::rt {

/// A slot with many callees should not go to one that is seldom called.
inline constexpr uint64_t CallsToWinSlot = 16;

/// Its key is its slot, and its callee's hash or, for an event, zero.
struct Edge : PairKey {
  format::SlotEdgeRecord *Record;
  /// Null for an event.
  Block *Callee;
  /// The callee's, once counting is all that a call needs; else null.
  abi2::BlockHeader *Settled;
  /// In the thread's list of edges whose slots are unwatched.
  Edge *Next;

  abi2::Slot &slot() const { return *pointerAt<abi2::Slot>(First); }
};

/// Null if addEdge is needed. Past the size cap, it may be an edge from the
/// overflow root.
Edge *findEdge(TreeThread &Self, Spot From, const Probe &Seen);

Edge *findRegionEdge(TreeThread &Self, Block &Outer, uint32_t Scope,
                     Function &Region);

// These three must be called while Uninterrupted.

/// Also makes the nodes that the event enters. Null if not even the count can
/// be kept.
Edge *addEdge(TreeThread &Self, Spot From, const Probe &Seen,
              uintptr_t ReturnAddress);

/// Its Callee is the region's block; null past the size cap.
Edge *addRegionEdge(TreeThread &Self, Block &Outer, uint32_t Scope,
                    Function &Region);

/// Leaves the edge's counting to the probes, if it may own its slot.
void stopWatching(TreeThread &Self, Edge &Hot, Spot From,
                  const abi2::Event &What);

/// Whether stopWatching is worth calling for an edge whose nodes are all hot.
bool mayStopWatching(const TreeThread &Self, const Edge &Hot, Spot From,
                     const abi2::Event &What);

/// Has the thread's probes call out for every edge. Needs the ProcessLock.
void watchEdges(TreeThread &Any);

} // namespace ppprofiler::rt

#endif
