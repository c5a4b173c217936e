// Notes which call path gave a thread its work, so that a reader can show the
// work under that path.

#ifndef PPPROFILER_RECORDERS_PROFILE_THREADS_HANDOVER_H
#define PPPROFILER_RECORDERS_PROFILE_THREADS_HANDOVER_H

#include "core/Recorder.h"
#include "recorders/profile/paths/Blocks.h"

namespace ppprofiler::rt {

struct LinkedThread;

/// The system uses a thread's handle again.
struct HandleKey {
  uintptr_t Handle;
};

/// A new thread may begin before or after its creator learns its handle.
struct Spawn : HandleKey {
  /// Set if the creator came first.
  Node *Origin;
  const LinkedThread *Creator;
  /// Handovers::Spawns when a thread began that had to guess, or else zero.
  uint64_t GuessedAfter;
  /// That thread's record, if it has one to itself.
  format::ThreadRecord *Guesser;
};

struct HandedFunction : StartKey {
  Node *Origin;
};

struct OriginKey {
  Node *Origin;
};

/// The function at Start, as Origin has handed it over.
struct HandoverKey {
  Node *Origin;
  uintptr_t Start;
};

struct HandoverRoot : HandoverKey {
  Block *Root;
};

struct RootKey {
  Node *Root;
};

/// What a node with format::NodeHandover stands for.
struct RootOfHandover : RootKey {
  HandoverKey Handed;
};

/// All zero bytes is none. It changes under the ProcessLock.
struct Handovers {
  Map<HandleKey, Spawn> Threads;
  Map<StartKey, HandedFunction> Functions;
  Map<RootKey, RootOfHandover> Roots;
  /// The nodes that have started a thread which reached the runtime.
  Map<OriginKey, OriginKey> SeenOrigins;
  /// How many starts of a thread have begun, and who is still inside one.
  uint64_t Spawns;
  LinkedThread *Spawning;
  bool HasFunctions;
};

/// A thread's start of another. It changes under the ProcessLock.
struct SpawnState {
  /// Null unless the start is under way.
  Node *From;
  LinkedThread *NextSpawning;
  /// Handovers::Spawns when it began.
  uint64_t Number;
  uintptr_t HandlePlace;
  /// The handle of a thread that has already taken From for its origin.
  uintptr_t Taker;
};

/// For a function that code without probes calls, outside all other functions:
/// the root block that it belongs below.
Block &rootFor(LinkedThread &Self, const Probe &Seen);

} // namespace ppprofiler::rt

#endif
