// The counts of calls, inlined entries and regions. The runtime counts an edge
// in its record, until Slots.h leaves that to the probes.

#ifndef PPPROFILER_RECORDERS_PROFILE_PATHS_EDGES_H
#define PPPROFILER_RECORDERS_PROFILE_PATHS_EDGES_H

#include "Blocks.h"
#include "core/Recorder.h"

namespace ppprofiler::rt {

struct EdgeKey {
  /// Null for an edge from the overflow root.
  abi::Slot *From;
  /// Of the layout that it enters; zero for an event, which enters none.
  uint64_t CalleeHash;
};

struct Edge : EdgeKey {
  format::SlotEdgeRecord *Record;
  /// Null for an event.
  Block *Callee;
  /// The callee's, once counting is all that a call needs; else null.
  abi::BlockHeader *Settled;
  /// In the thread's list of edges whose slots are unwatched. The last one's is
  /// itself.
  Edge *NextUnwatched;
};

struct RegionEdgeKey {
  /// Null, with scope 0, for an edge from the overflow root.
  Block *Outer;
  uint64_t Scope;
  Function *Region;
};

struct RegionEdge : RegionEdgeKey {
  format::SlotEdgeRecord *Record;
  /// Null past the size cap.
  Block *Inside;
};

/// Whether the event is the one that the slot was made for.
bool fitsSlot(Spot From, const abi::Event &What);

/// Null if addEdge is needed. Past the size cap, it may be an edge from the
/// overflow root.
Edge *findEdge(PathThread &Self, Spot From, const Probe &Seen);
RegionEdge *findRegionEdge(PathThread &Self, const RegionEdgeKey &Wanted);

// Call these two while Uninterrupted. They also make the nodes that the edge
// enters, and give null if not even its count can be kept.

Edge *addEdge(PathThread &Self, Spot From, const Probe &Seen,
              uintptr_t ReturnAddress);
RegionEdge *addRegionEdge(PathThread &Self, const RegionEdgeKey &Wanted);

} // namespace ppprofiler::rt

#endif
