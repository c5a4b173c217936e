// Notes which call path gave a thread its work, so that a reader can show the
// work under that path.

#ifndef PPPROFILER_RECORDERS_TREE_HANDOVER_H
#define PPPROFILER_RECORDERS_TREE_HANDOVER_H

#include "Blocks.h"
#include "core/Recorder.h"

namespace ppprofiler::rt {

/// All zero bytes is none. It changes under the ProcessLock.
struct Handovers {
  /// By a thread's handle, and by a function's address.
  PairMap Threads;
  PairMap Functions;
  /// The nodes that have started a thread which reached the runtime.
  PairMap SeenOrigins;
  /// How many starts of a thread have begun, and who is still inside one.
  uint64_t Spawns;
  TreeThread *Spawning;
  bool HasFunctions;
};

/// A thread's start of another. It changes under the ProcessLock.
struct SpawnState {
  /// Null unless the start is under way.
  Node *From;
  TreeThread *NextSpawning;
  /// Handovers::Spawns when it began.
  uint64_t Number;
  uintptr_t HandlePlace;
  /// The handle of a thread that has already taken From for its origin.
  uintptr_t Taker;
};

// Recorder.h says what these are for.
void beginSpawn(TreeThread &Self, uintptr_t Place);
void endSpawn(TreeThread &Self, uintptr_t Handle);
void handOver(TreeThread &Self, uintptr_t Address);
/// These three need the ProcessLock.
Recorder::ThreadOrigin originOfThisThread(Process &P, Handovers &All);
void noteThreadStart(TreeThread &Self);
/// Ends a start that is under way, as one still is after an exception.
void forgetSpawn(TreeThread &Self);

/// For a function that code without probes calls, outside all other functions:
/// the root block that it belongs below.
Block &rootFor(TreeThread &Self, const Probe &Seen);

} // namespace ppprofiler::rt

#endif
