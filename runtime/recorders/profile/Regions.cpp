// The requests that may give a running function another block: those of
// regions, and those that say where the thread is after a jump.

#include "Moment.h"
#include "ProfileRecorder.h"
#include "arch/Processor.h"
#include "paths/Context.h"
#include "paths/Migration.h"

namespace ppprofiler::rt {

/// A request of flat code is made in the scope of the thread's position.
static Block *blockOf(TimeThread &Self, Frame &Where, Missing Wanted) {
  if (Where.Block) {
    Block *Own = ownBlock(Self, *Where.Block, Where.Running, Wanted);
    return Own && Own->Running == Where.Running ? Own : nullptr;
  }
  Spot Now = currentSpot(Self);
  Where.Scope = Now.scope();
  return Now.In;
}

/// Gives what flat code has counted of late to the innermost region around that
/// node which has counts of its own.
static void settleFlatCounts(TimeThread &Self, Moment &Event, Node *Inner) {
  if (!Self.NewestFlat)
    return;
  while (Inner && !(Inner->Subject && Inner->Subject->HasOwnCounts))
    Inner = Inner->Parent;
  Event.change([&] { divideCounts(Self, Inner ? Inner->id() : 0); });
}

Function *ProfileRecorder::openRegion(Thread &Any, Frame Where) {
  Block *Own = blockOf(static_cast<TimeThread &>(Any), Where, Missing::Found);
  for (Node *Each = Own ? &Own->nodeAround(Where.Scope) : nullptr; Each;
       Each = Each->Parent)
    if (Each->Subject && Each->Subject->isRegion() &&
        Each->Subject->Unit != format::UnitOfTests)
      return Each->Subject;
  return nullptr;
}

abi::BlockHeader *ProfileRecorder::beginRegion(Thread &Any, Frame Where,
                                               Function &Region) {
  auto &Self = static_cast<TimeThread &>(Any);
  Block *Outer = blockOf(Self, Where, Missing::Made);
  if (!Outer)
    return nullptr;
  Moment Event(Self, Outer->nodeAround(Where.Scope));
  RegionEdgeKey Key = {Outer, Where.Scope, &Region};
  RegionEdge *Taken = findRegionEdge(Self, Key);
  if (!Taken && !Self.LostCalls)
    Event.change([&] { Taken = addRegionEdge(Self, Key); });
  // A region opens even while recording is stopped, to match its end.
  if (!Taken)
    Self.noteLostCall();
  else if (!Self.process().Clock.isStopped())
    arch::increment(Taken->Record->Edge.Calls);
  if (!Taken || !Taken->Inside) {
    ++Outer->UnplacedRegions;
    return Outer->Header;
  }
  Block &Inside = *Taken->Inside;
  if (Region.HasOwnCounts)
    settleFlatCounts(Self, Event, &Outer->nodeAround(Where.Scope));
  Event.beginRegion(Inside);
  Inside.EnteredFrom = *Self.Position;
  Self.moveTo(Inside.slotIn(Where.Scope));
  return Inside.Header;
}

abi::BlockHeader *ProfileRecorder::endRegion(Thread &Any, Frame Where) {
  auto &Self = static_cast<TimeThread &>(Any);
  Block *Inside = blockOf(Self, Where, Missing::Found);
  if (Inside && Inside->UnplacedRegions) {
    --Inside->UnplacedRegions;
    return nullptr;
  }
  if (!Inside || !Inside->Region || Inside->RegionScope != Where.Scope)
    return nullptr;
  Moment Event(Self, Inside->nodeAround(Where.Scope));
  if (Inside->Region->HasOwnCounts)
    settleFlatCounts(Self, Event, &Inside->nodeAround(Where.Scope));
  Block &Outer = Event.endRegion(*Inside);
  setOwner(Self, Outer.nodeAround(Where.Scope));
  // A function with no slots has not moved from its caller's position.
  Self.moveTo(Outer.Running->MovesPosition ? Outer.slotIn(Where.Scope)
                                           : *Inside->EnteredFrom);
  return Outer.Header;
}

abi::BlockHeader *ProfileRecorder::resume(Thread &Any, Frame Where) {
  auto &Self = static_cast<TimeThread &>(Any);
  Block *Own = blockOf(Self, Where, Missing::Made);
  if (!Own)
    return nullptr;
  if (Own->Running->Resumes != Resumption::Told)
    Own->Running->Resumes = Resumption::Told;
  checkForMovedCallers(Self, *Own);
  // After a call that returned as usual, the position is right already.
  if (Own->Running->MovesPosition &&
      (Self.Paths->BlocksMigrate ||
       Self.Paths->Blocks.find(**Self.Position).In != Own ||
       currentSpot(Self).scope() != Where.Scope))
    Self.moveTo(Own->slotIn(Where.Scope));
  return Own->Header;
}

} // namespace ppprofiler::rt
