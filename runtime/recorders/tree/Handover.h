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
  /// How many starts of a thread have begun, and how many have yet to end.
  uint64_t Spawns;
  uint32_t Spawning;
  Node *LastSpawner;
  bool HasFunctions;
};

// Recorder.h says what these are for.
void beginSpawn(TreeThread &Self);
void endSpawn(TreeThread &Self, uintptr_t Handle);
void handOver(TreeThread &Self, uintptr_t Address);
/// These two need the ProcessLock.
format::Id originOfThisThread(Handovers &All);
void noteThreadStart(TreeThread &Self);

/// For a function that code without probes calls, outside all other functions:
/// the root block that it belongs below.
Block &rootFor(TreeThread &Self, const Probe &Seen);

} // namespace ppprofiler::rt

#endif
