// The open calls of a thread, in the modes that write every event.

#ifndef PPPROFILER_RECORDERS_STREAM_CALLSTACK_H
#define PPPROFILER_RECORDERS_STREAM_CALLSTACK_H

#include "core/Thread.h"

namespace ppprofiler::rt {

struct OpenCall {
  const Function *Subject;
  /// When it began, in ticks; or in CSV mode, its frame's address.
  uint64_t Mark;
  /// How far the trace has come with it: see TraceSink::Progress.
  uintptr_t Progress;
  /// The depth at which its machine function began, and its scope in that. A
  /// region has those of the function that began it.
  uint32_t Base;
  uint32_t Scope;
  /// For every function that begins at this depth, so they outlast the call.
  /// The block has room for this many slots, and as many counters.
  abi::BlockHeader *Block;
  uint32_t Room;
  /// What the fast path of a trace last found fit to begin at this depth.
  const Code *LastPlain;
};

/// All slots stay watched, and lead back to their block, which holds its depth.
/// So a probe tells the depth that the program is at. Where deeper calls are
/// still on the stack, a jump has left them, and the event ends them.
struct CallStack {
  OpenCall *Calls;
  uint32_t Depth;
  uint32_t Capacity;
  /// The last time at which all the open calls were known to be running.
  uint64_t LastTicks;
};

struct StreamThread : Thread {
  CallStack Stack;
};

inline constexpr uint32_t UnknownDepth = UINT32_MAX;

/// Unknown for another kind of block.
inline uint32_t depthOf(const abi::BlockHeader &Any) {
  return Any.DepthPlusOne - uint32_t{1};
}

inline uint32_t depthOf(const abi::Slot &Any) {
  return Any.Callee ? depthOf(*pointerAt<const abi::BlockHeader>(
                          addressOf(&Any) + Any.Callee))
                    : UnknownDepth;
}

inline bool fits(const Code &Running, const OpenCall &Place) {
  return max(Running.SlotCount, Running.CounterCount) < Place.Room;
}

/// The block of a function that begins on top of the stack, with room on that
/// for More calls. Null if there is no memory.
abi::BlockHeader *blockOnTop(StreamThread &Self, const Code &Running,
                             uint32_t More);

/// Gives Subject an id in this recording, if it has none.
bool ensureRecorded(StreamThread &Self, Function &Subject);

/// Makes sure of room for More calls.
bool growCallStack(StreamThread &Self, uint32_t More);

/// Whether Subject is among the outer Depth calls, or they are too many to
/// tell.
bool mayRecurse(const CallStack &Stack, uint32_t Depth,
                const Function *Subject);

/// Gives a forked child its parent's open calls, each with that Progress. Needs
/// the ProcessLock.
void inheritCallStack(StreamThread &Child, const StreamThread &Parent,
                      uintptr_t Progress);

} // namespace ppprofiler::rt

#endif
