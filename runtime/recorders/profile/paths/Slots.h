// The life of a slot in a block of the call tree. Nothing else in profile mode
// writes to one, but for the probes, which add to its count.
//
// A probe calls out while the top bit of the count is clear, or the slot
// refuses its key. The runtime then counts the edge itself, in the edge's
// record.
//
// A slot that counts, which is a call's or that of an event that enters a
// scope:
//
//              leaveToProbes                 watchEdges
//   Watched  ---------------->  Unwatched  -------------->  Held
//   no owner                    its owner  <--------------  count in the
//                               counts here  leaveToProbes  owner's HeldCalls
//
// A probe may be interrupted anywhere, so a slot never changes its owner. Other
// edges from it go on calling out.
//
// A slot that only leaves scopes, which probes test but never add to:
//
//              settleExit
//   Watched  ------------->  Passed      probes go on at once
//      ^     ------------->  Restoring   they call out, and the fast path
//      |                        |        puts the position back
//      +------------------------+
//           beginMigration
//
// All zero bytes is Watched too, which is what a forked child finds.

#ifndef PPPROFILER_RECORDERS_PROFILE_PATHS_SLOTS_H
#define PPPROFILER_RECORDERS_PROFILE_PATHS_SLOTS_H

#include "PathThread.h"

namespace ppprofiler::rt {

/// A slot with many callees should not go to one that is seldom called.
inline constexpr uint64_t CallsToWinSlot = 16;

/// Makes all slots of a new block Watched.
void initializeSlots(Block &Made);

/// Whether some call has come to own it.
inline bool leadsToCallee(const abi::Slot &Any) { return Any.Callee != 0; }

/// Whether the function with that key owns it, and so calls out only until the
/// slot is Unwatched again.
inline bool isOwnedByKey(const abi::Slot &Any, uint32_t Key) {
  return Any.RefusedKeys == ~Key;
}

/// Whether leaveToProbes is worth calling for an edge whose nodes are all hot.
bool mayLeaveToProbes(const PathThread &Self, const Edge &Hot, Spot From,
                      const abi::Event &What);
/// Has the probes count the edge, if it may own its slot. Call it while
/// Uninterrupted.
void leaveToProbes(PathThread &Self, Edge &Hot, Spot From,
                   const abi::Event &What);

/// For an event that leaves only hot nodes, and enters none.
void settleExit(PathThread &Self, Block &Own, const abi::Event &What);

/// The count of a Restoring slot.
inline constexpr uint64_t Restoring = abi::Unwatched >> 1;

/// Null unless the exit's slot is Restoring.
inline abi::Slot *positionToRestore(abi::BlockHeader &Header, uint32_t Exit) {
  return slotOf(Header, Exit).Count == Restoring
             ? pointerAt<abi::Slot>(addressOf(&Header) + Header.ReturnsTo)
             : nullptr;
}

/// From now on every probe of every thread calls out. Call it while
/// Uninterrupted.
void beginMigration(Process &P, PathState &Paths);

// These need the ProcessLock.

/// Has the thread's probes call out for every edge.
void watchEdges(PathThread &Any);
/// MayRace says that its thread may be counting.
void clearSlotCounts(Block &Own, bool MayRace);
/// Puts zeros in the place of a parent's blocks, but for the few words that an
/// interrupted entry has yet to read.
void zeroParentsSlots(Process &P, PathThread *Forking);

} // namespace ppprofiler::rt

#endif
