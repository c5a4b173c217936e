// Finds the path and the line of the library call that a thread is in, quickly
// enough to do so for each allocation and each wait for a lock.
//
// Where all code keeps its path, the position tells. With flat code, the
// stack's return addresses do: see KnownStacks.h.

#ifndef PPPROFILER_RECORDERS_PROFILE_THREADS_CALLPOINTS_H
#define PPPROFILER_RECORDERS_PROFILE_THREADS_CALLPOINTS_H

#include "KnownStacks.h"
#include "core/Recorder.h"
#include "recorders/profile/paths/CallTree.h"

namespace ppprofiler::rt {

struct LinkedThread;

struct CallPointKey {
  Node *In;
  /// Null if the place is unknown.
  Code *Running;
  uint64_t Place;
};

/// One call on one path of one thread.
struct CallPoint : CallPointKey {
  format::CallPlace Call;
  /// Null until firstOfItsPath is asked.
  const CallPoint *First;
  /// By BlockKind. Each has no record until it is used.
  HeapOwner Heap[BlockKindCount];
};

struct PositionKey {
  const abi::Slot *Position;
};

struct PointAtPosition : PositionKey {
  CallPoint *Point;
};

struct PathPointKey {
  uint64_t PathHash;
  Code *Running;
  uint64_t Place;
};

struct FirstPoint : PathPointKey {
  const CallPoint *Point;
};

/// All zero bytes is none.
struct OwnCallPoints {
  Map<CallPointKey, CallPoint> Points;
  Map<PositionKey, PointAtPosition> AtPositions;
  KnownStacks Stacks;
};

/// What the threads of one recording share. All zero bytes is none.
struct SharedCallPoints {
  /// It changes under the ProcessLock.
  Map<PathPointKey, FirstPoint> Firsts;
  /// Of all threads' KnownStacks.
  uint32_t StackEntries;
};

/// Told is the call's site, if that has called the runtime. Null if there is no
/// room, or a signal handler has interrupted the runtime.
CallPoint *callingPoint(LinkedThread &Self, const Frame *Told = nullptr);

/// The same for a request of ppprofiler.h, before which no position is stored.
CallPoint *askingPoint(LinkedThread &Self, const Frame &Asking);

/// The one that stands for the same call on the same path in every thread.
const CallPoint &firstOfItsPath(LinkedThread &Self, CallPoint &Own);

} // namespace ppprofiler::rt

#endif
