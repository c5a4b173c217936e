// The events that hot code cannot settle by itself: a call whose slot has
// another owner, the exit of a callback, and a call that may block but does
// not.

#include "ProfileRecorder.h"
#include "arch/Processor.h"
#include "os/LibcLocks.h"
#include "paths/Slots.h"

namespace ppprofiler::rt {

static void *tryEntry(LinkedThread &Self, const abi::Event &What) {
  abi::Slot *From = *Local.Position;
  const Edge *Known = Self.Edges.find({From, layoutOf(What).Hash});
  if (!Known || !Known->Settled || isOwnedByKey(*From, What.Key))
    return nullptr;
  arch::increment(Known->Record->Edge.Calls);
  return Known->Settled;
}

static bool tryTarget(LinkedThread &Self, const TargetKey &Key) {
  const TargetEdge *Known = Self.Targets.find(Key);
  if (!Known || !Known->IsSettled)
    return false;
  arch::increment(Known->Record->Calls);
  return true;
}

static bool needsNothing(const LinkedThread &Self, abi::Request Kind,
                         void *Context, uint64_t Argument) {
  switch (Kind) {
  case abi::Request::BufferedEnd:
    return os::coarseMonotonicNs() == Argument;
  case abi::Request::Signal:
    return !Awaited.mayBeAwaited(Argument);
  case abi::Request::MutexWaitBegin:
    return os::mutexAt(Argument).isReenteredBy(Self.Tid);
  case abi::Request::LockWaitEnd:
    // That is the answer of the case above.
    return Argument == addressOf(Context);
  default:
    return false;
  }
}

static void *tryRequest(LinkedThread &Self, abi::Request Kind, void *Context,
                        uint64_t Argument) {
  if (Kind == abi::Request::VariadicBegin)
    return pointerAt<void>(os::coarseMonotonicNs());
  return needsNothing(Self, Kind, Context, Argument) ? Context : nullptr;
}

static bool tryExit(LinkedThread &Self, abi::BlockHeader &Header,
                    uint32_t Slot) {
  abi::Slot *Restored = positionToRestore(Header, Slot);
  // A scratch block, or another thread's, has a position of its own.
  if (!Restored || Header.Position != Self.Position)
    return false;
  *Self.Position = Restored;
  return true;
}

extern "C" void *ppprofilerTryTree(void *Context, uint64_t Argument,
                                   const abi::Event *What) {
  auto *Self = static_cast<LinkedThread *>(Local.Self);
  if (!Self || Self->FastEpoch != Self->recording().Epoch || !Self->FastEpoch)
    return nullptr;
  if (What->Kind == abi::EventKind::Entry)
    return tryEntry(*Self, *What);
  if (What->Kind == abi::EventKind::Steps)
    return tryExit(*Self, *static_cast<abi::BlockHeader *>(Context), What->Slot)
               ? Context
               : nullptr;
  if (What->Kind == abi::EventKind::NewTarget)
    return tryTarget(*Self, {Context, What->FirstCounter, Argument}) ? Context
                                                                     : nullptr;
  if (What->Kind == abi::EventKind::Request)
    return tryRequest(*Self, What->Told.What, Context, Argument);
  return nullptr;
}

} // namespace ppprofiler::rt
