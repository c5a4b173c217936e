#include "Profile.h"

#include "Context.h"
#include "Edges.h"
#include "Sampler.h"
#include "Timing.h"
#include "arch/Processor.h"
#include "core/Locks.h"

#include <new>

namespace ppprofiler::rt {

/// A function that is over at once is never timed. It takes this many calls for
/// its samples to be worth a timer.
static constexpr uint64_t CallsWorthSampling = 1000;

void checkpointProfile(TreeThread &Self) {
  Accounting Scope;
  Node &Context = currentSpot(Self).node();
  account(Self, Context);
  setOwner(Self, Context);
}

namespace {

/// What an event does to the open scopes: it leaves those from From out to
/// Kept, and then has those from there in to To open.
struct Movement {
  uint32_t From;
  uint32_t Kept;
  uint32_t To;
  bool Counts = false;

  Movement(const Code &Running, const abi2::Event &What)
      : From(What.From), Kept(From), To(From) {
    for (uint32_t I = 0; I < What.StepCount; ++I) {
      abi2::Step Each = stepsOf(What)[I];
      To = leaves(Each) ? Running.Scopes[scopeOfStep(Each)].Parent
                        : scopeOfStep(Each);
      Counts |= !leaves(Each);
      if (leaves(Each) && scopeOfStep(Each) == Kept)
        Kept = To;
    }
    if (What.Flags & abi2::EventEnds)
      Kept = To = NoScope;
  }

  bool leavesScope(const Code &Running, uint32_t Scope) const {
    for (uint32_t Each = From; Each != Kept; Each = Running.Scopes[Each].Parent)
      if (Each == Scope)
        return true;
    return false;
  }
};

/// One event of a thread. It reads the clock only if a timed node is involved,
/// and its slower parts are charged to no function.
class Moment {
public:
  Moment(TreeThread &Self, Node &Before) : Self(Self), Before(Before) {}

  /// Whether it has begun or finished a timed call.
  bool isTimed() const { return IsTimed; }

  /// Holding signals takes two system calls, so it lasts for the whole event.
  template <typename Action> void change(Action Make) {
    time();
    if (!HoldsSignals)
      new (&Storage.Guard) Uninterrupted;
    HoldsSignals = true;
    if (Storage.Guard)
      Make();
  }

  ~Moment() {
    if (!HoldsSignals)
      return;
    Storage.Guard.~Uninterrupted();
    accountOverhead(Self);
  }

  void leave(Block &Own, uint32_t From, uint32_t Kept) {
    forEachTimed(Own, From, Kept, [&](Node &Left) {
      IsTimed = true;
      finishTimedCall(Self, Left, time());
    });
  }

  void open(Block &Own, uint32_t Kept, uint32_t To) {
    forEachTimed(Own, To, Kept, [&](Node &Entered) {
      Entered.IsHot = shouldStopTiming(Self, Entered, time());
      IsTimed |= !Entered.IsHot;
      if (!Entered.IsHot)
        beginTimedCall(Self, Entered, Now);
    });
  }

  void beginRegion(Block &Inside) {
    Node &Region = *Inside.nodes()[Inside.Origin];
    if (!Region.IsHot)
      beginTimedCall(Self, Region, time());
    setOwner(Self, Region);
  }

  /// Gives the block around the region.
  Block &endRegion(Block &Inside) {
    IsTimed = true;
    finishTimedCall(Self, *Inside.nodes()[Inside.Origin], time());
    return *Inside.Caller;
  }

  /// Counts the event. Null if that is not possible.
  Edge *count(Spot From, const Probe &Seen, uintptr_t ReturnAddress) {
    Edge *Taken = findEdge(Self, From, Seen);
    if (!Taken && !Self.LostCalls)
      change([&] { Taken = addEdge(Self, From, Seen, ReturnAddress); });
    if (Taken)
      arch::increment(Taken->Record->Edge.Calls);
    return Taken;
  }

  /// For an edge whose nodes are all hot. Returns whether the runtime has no
  /// more to learn from it.
  bool settle(Edge &Hot, Spot From, const abi2::Event &What, bool Opens) {
    if (!Self.Sampler.HasTried && (Opens || Hot.Callee)) {
      if (!Opens && Hot.Record->Edge.Calls < CallsWorthSampling)
        return false;
      change([&] { needSamples(Self); });
    }
    if (mayStopWatching(Self, Hot, From, What))
      change([&] { stopWatching(Self, Hot, From, What); });
    return Hot.Record->Edge.Calls >= CallsToWinSlot;
  }

private:
  uint64_t time() {
    if (!Now)
      Now = accountEvent(Self, Before);
    return Now;
  }

  template <typename Visitor>
  static void forEachTimed(Block &Own, uint32_t Inner, uint32_t Outer,
                           Visitor Visit) {
    for (; Inner != Outer; Inner = Own.Running->Scopes[Inner].Parent)
      if (Node *Each = Own.nodes()[Inner];
          Each && !Each->IsHot && Own.Running->Scopes[Inner].Subject)
        Visit(*Each);
  }

  TreeThread &Self;
  Node &Before;
  uint64_t Now = 0;
  bool IsTimed = false;
  bool HoldsSignals = false;
  Accounting Scope;
  union Deferred {
    Deferred() {}
    ~Deferred() {}
    Uninterrupted Guard;
  } Storage;
};

} // namespace

// A stop, a reset and migration all change the epoch.
void allowFastPath(TreeThread &Self) {
  uint32_t Epoch = __atomic_load_n(&Self.recording().Epoch, __ATOMIC_ACQUIRE);
  if (!Self.Shared->BlocksMigrate && !Self.process().Clock.isStopped())
    Self.FastEpoch = Epoch;
}

abi2::BlockHeader *enterProfiled(TreeThread &Self, const Probe &Seen,
                                 abi2::Slot &Given, uintptr_t ReturnAddress) {
  Spot From = callerSpot(Self, Given);
  if (!From.In->Caller && Self.Shared->Handed.HasFunctions) {
    From = {&rootFor(Self, Seen), 0};
    Self.moveTo(From.slot());
  }
  Moment Event(Self, From.node());
  Edge *Taken = Event.count(From, Seen, ReturnAddress);
  if (!Taken)
    return nullptr;
  Block &Callee = *Taken->Callee;
  uint32_t Open = Seen.Running.EntryScope;
  Event.open(Callee, NoScope, Open);

  if (Event.isTimed() || Callee.RestoresPosition ||
      (Self.Shared->BlocksMigrate && Open != NoScope)) {
    if (!Callee.RestoresPosition)
      Callee.EnteredFrom = &From.slot();
    Self.moveTo(Callee.ownSlot());
  }
  if (Event.isTimed()) {
    setOwner(Self, Callee.nodeAround(Open));
  } else if (Event.settle(*Taken, From, Seen.What, Open != NoScope) &&
             // The next call of what is handed over may have another origin.
             (From.In->Caller || From.In == Self.Root)) {
    Taken->Settled = Callee.Header;
    allowFastPath(Self);
  }
  // Nobody waits for its exit any more.
  if (Callee.nodes()[0]->IsHot && !Callee.RestoresPosition)
    Callee.Header->KeepsFrame = false;
  return Callee.Header;
}

/// Puts the thread back where it was before Own's entry.
static void returnFrom(TreeThread &Self, Block &Own, bool IsTimed, bool Jumps) {
  if (IsTimed)
    if (Spot Back = Self.Shared->Map.find(*Own.EnteredFrom); Back.In)
      setOwner(Self, Back.node());
  // Before a jump, the position is already that of the call.
  if (Own.RestoresPosition ||
      ((IsTimed || Self.Shared->BlocksMigrate) && !Jumps))
    Self.moveTo(*Own.EnteredFrom);
}

/// For an event that leaves only hot nodes, and enters none.
static void settleExit(TreeThread &Self, Block &Own, const abi2::Event &What) {
  abi2::Slot &Exit = Own.slot(What.Number);
  if (Own.RestoresPosition && (What.Flags & abi2::EventEnds)) {
    // ppprofilerTryTree finds the position to restore here.
    auto Distance =
        static_cast<int64_t>(addressOf(Own.EnteredFrom) - addressOf(&Exit));
    if (Distance == static_cast<abi2::Relative>(Distance))
      Exit.Callee = static_cast<abi2::Relative>(Distance);
    allowFastPath(Self);
    return;
  }
  __atomic_store_n(&Exit.Count, abi2::Unwatched, __ATOMIC_SEQ_CST);
  if (__atomic_load_n(&Self.Shared->BlocksMigrate, __ATOMIC_SEQ_CST))
    Exit.Count = 0;
}

abi2::BlockHeader *stepProfiled(TreeThread &Self, const Probe &Seen,
                                abi2::BlockHeader &Header) {
  const abi2::Event &What = Seen.What;
  Movement Move(Seen.Running, What);
  Block *Own = ownBlock(Self, Header, &Seen.Running,
                        Move.Counts ? Missing::Made : Missing::Found);
  if (!Own || Own->Running != &Seen.Running)
    return &Header;
  abi2::BlockHeader *Next = &Header;
  Moment Event(Self, Own->nodeAround(Move.From));
  // A region ends at the latest with the function that began it.
  while (Own->Region && Move.leavesScope(Seen.Running, Own->Origin)) {
    Event.leave(*Own, Move.From, Own->Origin);
    Move.From = Own->Origin;
    Own = &Event.endRegion(*Own);
    Next = Own->Header;
  }
  Event.leave(*Own, Move.From, Move.Kept);

  Spot Here = {Own, What.Number};
  Edge *Taken = nullptr;
  if (Move.Counts && !Self.process().Clock.isStopped()) {
    Taken = Event.count(Here, Seen, 0);
    if (Taken)
      Event.open(*Own, Move.Kept, Move.To);
    else
      Self.noteLostCall();
  }

  if (What.Flags & abi2::EventEnds) {
    returnFrom(Self, *Own, Event.isTimed(), What.Flags & abi2::EventJumps);
  } else if (Event.isTimed() || Self.Shared->BlocksMigrate ||
             Own->Header != &Header) {
    Self.moveTo(Here.slot());
    setOwner(Self, Here.node());
  }
  if (Event.isTimed())
    return Next;
  if (!Move.Counts)
    settleExit(Self, *Own, What);
  else if (Taken && !(Own->RestoresPosition && (What.Flags & abi2::EventEnds)))
    Event.settle(*Taken, Here, What, Move.To != Move.Kept);
  return Next;
}

void leaveProfiled(TreeThread &Self, abi2::BlockHeader &Header) {
  Block *Own = ownBlock(Self, Header, nullptr, Missing::Found);
  if (!Own)
    return;
  Block *Inside = currentSpot(Self).In;
  Block *Around = Inside;
  while (Around->Region)
    Around = Around->Caller;
  if (Around != Own)
    Inside = Own;
  uint32_t Open = Own->Running->EntryScope;
  Moment Event(Self, Inside->nodeAround(Open));
  while (Inside != Own)
    Inside = &Event.endRegion(*Inside);
  Event.leave(*Own, Open, NoScope);
  returnFrom(Self, *Own, Event.isTimed(), /*Jumps=*/false);
}

/// A request of ABI 1 is made in the scope of the thread's position.
static Block *blockOf(TreeThread &Self, Frame &Where, Missing Wanted) {
  if (Where.Block) {
    Block *Own = ownBlock(Self, *Where.Block, Where.Running, Wanted);
    return Own && Own->Running == Where.Running ? Own : nullptr;
  }
  Spot Now = currentSpot(Self);
  Where.Scope = Now.scope();
  return Now.In;
}

/// Any slot that stands for the scope.
static abi2::Slot &slotIn(const Block &Own, uint32_t Scope) {
  uint32_t Index = Own.Running->SlotCount;
  while (Index > 0 && Own.Running->scopeOf(Index) != Scope)
    --Index;
  return Own.Running->scopeOf(Index) == Scope ? Own.slot(Index) : Own.ownSlot();
}

abi2::BlockHeader *beginProfiledRegion(TreeThread &Self, Frame Where,
                                       Function &Region) {
  Block *Outer = blockOf(Self, Where, Missing::Made);
  if (!Outer)
    return nullptr;
  Moment Event(Self, Outer->nodeAround(Where.Scope));
  Edge *Taken = findRegionEdge(Self, *Outer, Where.Scope, Region);
  if (!Taken && !Self.LostCalls)
    Event.change(
        [&] { Taken = addRegionEdge(Self, *Outer, Where.Scope, Region); });
  // A region opens even while recording is stopped, to match its end.
  if (!Taken)
    Self.noteLostCall();
  else if (!Self.process().Clock.isStopped())
    arch::increment(Taken->Record->Edge.Calls);
  if (!Taken || !Taken->Callee) {
    ++Outer->UnplacedRegions;
    return Outer->Header;
  }
  Block &Inside = *Taken->Callee;
  Event.beginRegion(Inside);
  Inside.EnteredFrom = *Self.Position;
  Self.moveTo(slotIn(Inside, Where.Scope));
  return Inside.Header;
}

abi2::BlockHeader *endProfiledRegion(TreeThread &Self, Frame Where) {
  Block *Inside = blockOf(Self, Where, Missing::Found);
  if (Inside && Inside->UnplacedRegions) {
    --Inside->UnplacedRegions;
    return nullptr;
  }
  if (!Inside || !Inside->Region || Inside->Origin != Where.Scope)
    return nullptr;
  Moment Event(Self, Inside->nodeAround(Where.Scope));
  Block &Outer = Event.endRegion(*Inside);
  setOwner(Self, Outer.nodeAround(Where.Scope));
  // A function with no slots has not moved from its caller's position.
  Self.moveTo(Outer.Running->MovesPosition ? slotIn(Outer, Where.Scope)
                                           : *Inside->EnteredFrom);
  return Outer.Header;
}

abi2::BlockHeader *resumeProfiled(TreeThread &Self, Frame Where) {
  Block *Own = blockOf(Self, Where, Missing::Made);
  if (!Own)
    return nullptr;
  // After a call that returned as usual, the position is right already.
  if (Own->Running->MovesPosition &&
      (Self.Shared->BlocksMigrate ||
       Self.Shared->Map.find(**Self.Position).In != Own ||
       currentSpot(Self).scope() != Where.Scope))
    Self.moveTo(slotIn(*Own, Where.Scope));
  return Own->Header;
}

} // namespace ppprofiler::rt
