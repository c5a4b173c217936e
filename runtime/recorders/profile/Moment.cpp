#include "Moment.h"

#include "arch/Processor.h"
#include "paths/RunningBlock.h"
#include "paths/Slots.h"
#include "time/Sampler.h"
#include "time/TimedCalls.h"

#include <new>

namespace ppprofiler::rt {

/// A function that is over at once is never timed. It takes this many calls for
/// its samples to be worth their set-up.
static constexpr uint64_t CallsWorthSampling = 1000;

uint64_t Moment::time() {
  if (!Now) {
    new (&Scope.Made) Accounting;
    Now = max(account(Self, Before, Self.Times->EventNs).EndNs, uint64_t{1});
  }
  return Now;
}

bool Moment::holdSignals() {
  time();
  if (!HoldsSignals)
    new (&Signals.Made) Uninterrupted;
  HoldsSignals = true;
  return static_cast<bool>(Signals.Made);
}

void Moment::finish() {
  if (HoldsSignals) {
    Signals.Made.~Uninterrupted();
    accountOverhead(Self);
  }
  Scope.Made.~Accounting();
}

template <typename Visitor>
static void forEachTimed(Block &Own, uint32_t Inner, uint32_t Outer,
                         Visitor Visit) {
  for (; Inner != Outer; Inner = Own.Running->Scopes[Inner].Parent) {
    PPPROFILER_ASSERT(Inner < Own.Running->ScopeCount);
    if (Node *Each = Own.nodes()[Inner];
        Each && !Each->IsHot && Own.Running->Scopes[Inner].Subject)
      Visit(*Each);
  }
}

void Moment::leave(Block &Own, uint32_t From, uint32_t Kept) {
  forEachTimed(Own, From, Kept, [&](Node &Left) {
    IsTimed = true;
    finishTimedCall(Self, Left, time());
  });
}

void Moment::open(Block &Own, uint32_t Kept, uint32_t To) {
  forEachTimed(Own, To, Kept, [&](Node &Entered) {
    Entered.IsHot = shouldStopTiming(Self, Entered, time());
    IsTimed |= !Entered.IsHot;
    if (!Entered.IsHot)
      beginTimedCall(Self, Entered, Now);
  });
}

void Moment::beginRegion(Block &Inside) {
  Node &Region = *Inside.nodes()[Inside.RegionScope];
  if (!Region.IsHot) {
    beginTimedCall(Self, Region, time());
    if (Self.Instances.needsRoomFor(Region))
      change([&] { Self.Instances.makeRoom(Self); });
    Self.Instances.begin(Self, Region, Now);
  }
  setOwner(Self, Region);
}

Block &Moment::endRegion(Block &Inside) {
  PPPROFILER_ASSERT(Inside.Region && Inside.Caller);
  IsTimed = true;
  Node &Region = *Inside.nodes()[Inside.RegionScope];
  finishTimedCall(Self, Region, time());
  if (const OpenInstance *Slow = Self.Instances.end(Self, Region, Now))
    change([&] { keepInstance(Self, *Slow, Now); });
  return *Inside.Caller;
}

Edge *Moment::count(Spot &From, const Probe &Seen, uintptr_t ReturnAddress) {
  Edge *Taken = findEdge(Self, From, Seen);
  if (!Taken && !Self.LostCalls)
    change([&] {
      From = realCaller(Self, From, ReturnAddress);
      Taken = addEdge(Self, From, Seen, ReturnAddress);
    });
  if (Taken)
    arch::increment(Taken->Record->Edge.Calls);
  return Taken;
}

bool Moment::settle(Edge &Hot, Spot From, const abi::Event &What, bool Opens) {
  if (!Self.Sampler.IsNeeded && (Opens || Hot.Callee)) {
    if (!Opens && Hot.Record->Edge.Calls < CallsWorthSampling)
      return false;
    change([&] { needSamples(Self); });
  }
  if (mayLeaveToProbes(Self, Hot, From, What))
    change([&] { leaveToProbes(Self, Hot, From, What); });
  return Hot.Record->Edge.Calls >= CallsToWinSlot;
}

} // namespace ppprofiler::rt
