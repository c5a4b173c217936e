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
};

/// The current token holds the depth that the program is at. Where that is
/// less than Depth, a jump has left calls, and the next event ends them.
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

constexpr abi::Token tokenOfDepth(uint32_t Depth) {
  return (abi::Token{Depth} + 1) * 2 * abi::KeepFrame;
}
constexpr uint32_t depthOfToken(abi::Token Token) {
  return static_cast<uint64_t>(Token) / (2 * abi::KeepFrame) - 1;
}

/// An exit's token has the depth to return to, and the token to make current.
constexpr abi::Token exitToken(uint32_t Depth, abi::Token Before) {
  return INT64_MIN | abi::Token{Depth} << 32 | Before;
}
constexpr uint32_t depthOfExitToken(abi::Token Token) {
  return (Token & INT64_MAX) >> 32;
}
constexpr abi::Token tokenAfterExit(abi::Token Token) {
  return static_cast<uint32_t>(Token);
}

/// Makes room for More calls.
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
