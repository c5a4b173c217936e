// The entries and exits that neither the probes nor the fast path have settled.

#include "Moment.h"
#include "ProfileRecorder.h"
#include "paths/Context.h"
#include "paths/Migration.h"
#include "paths/Slots.h"

namespace ppprofiler::rt {
namespace {

/// What an event does to the open scopes: it leaves those from From out to
/// Kept, and then has those from there in to To open.
struct Movement {
  uint32_t From;
  uint32_t Kept;
  uint32_t To;
  bool Counts = false;

  Movement(const Code &Running, const abi::Event &What)
      : From(What.From), Kept(From), To(From) {
    for (uint32_t I = 0; I < What.StepCount; ++I) {
      abi::Step Each = stepsOf(What)[I];
      To = leaves(Each) ? Running.Scopes[scopeOfStep(Each)].Parent
                        : scopeOfStep(Each);
      Counts |= !leaves(Each);
      if (leaves(Each) && scopeOfStep(Each) == Kept)
        Kept = To;
    }
    if (What.Flags & abi::EventEnds)
      Kept = To = NoScope;
  }

  bool leavesScope(const Code &Running, uint32_t Scope) const {
    for (uint32_t Each = From; Each != Kept; Each = Running.Scopes[Each].Parent)
      if (Each == Scope)
        return true;
    return false;
  }
};

} // namespace

/// A timed function that has an event though it is not open has been resumed. A
/// longjmp only leads to one that is.
static void noticeResumption(TimeThread &Self, Code &Running, const Node &In) {
  const Node *Open = Self.Intervals.Owner;
  if (In.IsHot || !In.TimedCalls || In.CycleStart || !Open->Subject ||
      Open->CycleStart || Running.Resumes != Resumption::NeverSeen)
    return;
  while (Open && Open != &In)
    Open = Open->Parent;
  if (!Open)
    Running.Resumes = Resumption::Untold;
}

abi::BlockHeader *ProfileRecorder::enter(Thread &Any, const Probe &Seen,
                                         abi::Slot &Given,
                                         uintptr_t ReturnAddress) {
  auto &Self = static_cast<LinkedThread &>(Any);
  if (Self.Paths->BlocksMigrate)
    considerEndOfMigration(Self);
  Spot From = callerSpot(Self, Given);
  if (!From.In->Caller && Self.Links->Handed.HasFunctions) {
    From = {&rootFor(Self, Seen), 0};
    Self.moveTo(From.slot());
  }
  // A function that has jumped has already left.
  if (abi::kindOfSlot(From.info()) != abi::SlotKind::TailCall)
    noticeResumption(Self, *From.In->Running, From.node());
  Moment Event(Self, From.node());
  Edge *Taken = Event.count(From, Seen, ReturnAddress);
  if (!Taken)
    return nullptr;
  Block &Callee = *Taken->Callee;
  uint32_t Open = Seen.Running.EntryScope;
  Event.open(Callee, NoScope, Open);

  if (Event.isTimed() || Callee.RestoresPosition ||
      (Self.Paths->BlocksMigrate && Open != NoScope)) {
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
    Self.allowFastPath();
  }
  // Nobody waits for its exit any more.
  if (Callee.nodes()[0]->IsHot && !Callee.RestoresPosition)
    Callee.Header->KeepsFrame = false;
  return Callee.Header;
}

/// Puts the thread back where it was before Own's entry.
static void returnFrom(TimeThread &Self, Block &Own, bool IsTimed, bool Jumps) {
  if (IsTimed)
    if (Spot Back = Self.Paths->Blocks.find(*Own.EnteredFrom); Back.In)
      setOwner(Self, Back.node());
  // Before a jump, the position is already that of the call.
  if (Own.RestoresPosition ||
      ((IsTimed || Self.Paths->BlocksMigrate) && !Jumps))
    Self.moveTo(*Own.EnteredFrom);
}

abi::BlockHeader *ProfileRecorder::step(Thread &Any, const Probe &Seen,
                                        abi::BlockHeader &Header) {
  auto &Self = static_cast<LinkedThread &>(Any);
  const abi::Event &What = Seen.What;
  Movement Move(Seen.Running, What);
  Block *Own = ownBlock(Self, Header, &Seen.Running,
                        Move.Counts ? Missing::Made : Missing::Found);
  if (!Own || Own->Running != &Seen.Running)
    return &Header;
  abi::BlockHeader *Next = &Header;
  noticeResumption(Self, Seen.Running, Own->nodeAround(Move.From));
  if (Seen.Running.Resumes == Resumption::Untold)
    checkForMovedCallers(Self, *Own);
  Moment Event(Self, Own->nodeAround(Move.From));
  // A region ends at the latest with the function that began it.
  while (Own->Region && Move.leavesScope(Seen.Running, Own->RegionScope)) {
    Event.leave(*Own, Move.From, Own->RegionScope);
    Move.From = Own->RegionScope;
    Own = &Event.endRegion(*Own);
    Next = Own->Header;
  }
  Event.leave(*Own, Move.From, Move.Kept);

  Spot Here = {Own, What.Slot};
  Edge *Taken = nullptr;
  if (Move.Counts && !Self.process().Clock.isStopped()) {
    Taken = Event.count(Here, Seen, 0);
    if (Taken)
      Event.open(*Own, Move.Kept, Move.To);
    else
      Self.noteLostCall();
  }

  if (What.Flags & abi::EventEnds) {
    returnFrom(Self, *Own, Event.isTimed(), What.Flags & abi::EventJumps);
  } else if (Event.isTimed() || Self.Paths->BlocksMigrate ||
             Own->Header != &Header) {
    Self.moveTo(Here.slot());
    setOwner(Self, Here.node());
  }
  if (Event.isTimed())
    return Next;
  if (!Move.Counts)
    settleExit(Self, *Own, What);
  else if (Taken && !(Own->RestoresPosition && (What.Flags & abi::EventEnds)))
    Event.settle(*Taken, Here, What, Move.To != Move.Kept);
  return Next;
}

} // namespace ppprofiler::rt
