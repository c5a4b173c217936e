// What profile mode keeps of call paths. It is the first of four layers, each
// of which derives its thread and its recorder from those of the one before:
//
//   paths/    nodes, and the blocks in which probes count
//   flat/     the counters of code that keeps no path
//   time/     clocks, samples and waits, for code of every level
//   threads/  locks, and work that is handed over
//
// Only the thread itself and its signal handlers change a thread's state,
// unless a field says otherwise.

#ifndef PPPROFILER_RECORDERS_PROFILE_PATHS_PATHTHREAD_H
#define PPPROFILER_RECORDERS_PROFILE_PATHS_PATHTHREAD_H

#include "Blocks.h"
#include "Edges.h"
#include "core/Thread.h"

namespace ppprofiler::rt {

/// What the threads of one recording share.
struct PathState {
  /// A fiber has moved between threads. Probes can no longer trust that their
  /// block is their own thread's, so they all call out.
  bool BlocksMigrate;
  /// How often a thread has been seen in a fiber that has moved.
  uint64_t Sightings;
  /// A forked child keeps this, to know the blocks that its functions run in.
  BlockMap Blocks;
};

struct PathThread : Thread {
  /// The fast path may serve the thread while this is the recording's.
  uint32_t FastEpoch;
  PathState *Paths;
  Map<EdgeKey, Edge> Edges;
  Map<RegionEdgeKey, RegionEdge> RegionEdges;
  CallTree Tree;
  OwnBlocks Blocks;
  /// Stands for the code that calls the thread's first functions.
  Block *Root;
  /// These three change under the ProcessLock, as other threads walk them.
  Block *NewestBlock;
  Edge *Unwatched;
  /// Where the thread was when recording stopped.
  Block *StoppedIn;
  /// The position that the runtime last gave the thread. Only this can be
  /// trusted once blocks migrate, as a fiber stores into its first thread's.
  abi::Slot *Tracked;
  /// While blocks migrate: its entries, and PathState::Sightings as of the last
  /// time that it looked.
  uint64_t MigratingEntries;
  uint64_t SightingsSeen;
  /// It is Uninterrupted on behalf of a sample, and so may adopt blocks.
  bool IsSampling;

  void moveTo(abi::Slot &Next) { *Position = Tracked = &Next; }

  /// Lets the fast path serve the thread until the recording next changes. A
  /// stop, a reset and migration all change the epoch.
  void allowFastPath() {
    uint32_t Epoch = __atomic_load_n(&recording().Epoch, __ATOMIC_ACQUIRE);
    if (!Paths->BlocksMigrate && !process().Clock.isStopped())
      FastEpoch = Epoch;
  }
};

/// Needs the ProcessLock.
template <typename Layer, typename Visitor>
void forEachThread(Process &P, Visitor Visit) {
  PPPROFILER_ASSERT(Local.HoldsLock);
  for (Thread *Each = P.recording().Threads; Each; Each = Each->Next)
    Visit(static_cast<Layer &>(*Each));
}

} // namespace ppprofiler::rt

#endif
