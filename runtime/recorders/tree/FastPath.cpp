// The events that hot code cannot settle by itself: a call whose slot has
// another owner, the exit of a callback, and a call that may block but does
// not.

#include "Edges.h"
#include "Profile.h"
#include "arch/Processor.h"

namespace ppprofiler::rt {

extern "C" void *ppprofilerTryTree(void *Context, uint64_t Argument,
                                   const abi2::Event *What) {
  auto *Self = static_cast<TreeThread *>(Local.Self);
  if (!Self || Self->FastEpoch != Self->recording().Epoch || !Self->FastEpoch ||
      Local.RestoredToken)
    return nullptr;
  if (What->Kind == abi2::EventKind::Entry) {
    abi2::Slot *From = *Local.Position;
    const auto *Known =
        Self->Tree.Index.find<Edge>(addressOf(From), layoutOf(*What).Hash);
    // The slot's owner is here only until the slot is unwatched again.
    if (!Known || !Known->Settled || From->RefusedKeys == ~What->Number)
      return nullptr;
    arch::increment(Known->Record->Edge.Calls);
    return Known->Settled;
  }
  if (What->Kind == abi2::EventKind::NewTarget) {
    const auto *Known = Self->Tree.Index.find<TargetEdge>(
        targetKey(Context, What->Number), Argument);
    if (!Known || !Known->IsSettled)
      return nullptr;
    arch::increment(Known->Record->Calls);
    return Context;
  }
  if (What->Kind == abi2::EventKind::Request) {
    abi::Request Kind = requestOf(*What);
    if (Kind == abi::Request::Signal &&
        !Self->Shared->Locks.of(Argument).Waiters)
      return Context;
    if (Kind == abi::Request::WaitBegin)
      return pointerAt<void>(os::coarseMonotonicNs());
    if (Kind == abi::Request::WaitEnd && os::coarseMonotonicNs() == Argument)
      return Context;
  }
  if (What->Kind != abi2::EventKind::Steps)
    return nullptr;
  // A scratch block, whose slots have a Callee too, has a position of its own.
  auto *Header = static_cast<abi2::BlockHeader *>(Context);
  abi2::Slot &Exit = slotOf(*Header, What->Number);
  if (!Exit.Callee || Header->Position != Self->Position)
    return nullptr;
  *Self->Position = pointerAt<abi2::Slot>(addressOf(&Exit) + Exit.Callee);
  return Context;
}

} // namespace ppprofiler::rt
