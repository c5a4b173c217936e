#include "Slots.h"

#include "arch/Processor.h"
#include "core/Control.h"
#include "core/Locks.h"

namespace ppprofiler::rt {

void initializeSlots(Block &Made) {
  for (uint32_t I = 0; I <= Made.Running->SlotCount; ++I)
    Made.slot(I) = {abi::RefusesAllKeys, 0, 0};
}

static bool ownsSlot(const Edge &Any) {
  return Any.Record->Flags & format::SlotEdgeOwnsSlot;
}

static int64_t distance(const void *From, const void *To) {
  return static_cast<int64_t>(addressOf(To) - addressOf(From));
}

static bool isRelative(int64_t Distance) {
  return Distance == static_cast<abi::Relative>(Distance);
}

/// From the slot to the block that its probes are to find there.
static int64_t distanceToCallee(const Edge &Hot) {
  return Hot.Callee ? distance(Hot.From, Hot.Callee->Header) : 0;
}

/// A function that may find itself on another thread must show the runtime its
/// block at its next event. A callee that looks for the position fails by
/// itself.
static bool mustStayWatched(const Block &Own, const abi::Event &What) {
  return Own.Running->Resumes == Resumption::Untold &&
         What.Kind != abi::EventKind::Entry;
}

bool mayLeaveToProbes(const PathThread &Self, const Edge &Hot, Spot From,
                      const abi::Event &What) {
  if (Self.Paths->BlocksMigrate || Hot.From != &From.slot() ||
      (From.slot().Count & abi::Unwatched) || mustStayWatched(*From.In, What))
    return false;
  if (ownsSlot(Hot))
    return true;
  if (leadsToCallee(From.slot()) || !fitsSlot(From, What) || !From.In->Id ||
      (Hot.Callee && !Hot.Callee->Id) || !isRelative(distanceToCallee(Hot)))
    return false;
  return Hot.Record->Edge.Calls >= CallsToWinSlot ||
         ((Hot.Record->Flags & format::SlotEdgeDirect) &&
          !(From.info() & abi::SlotIndirect));
}

void leaveToProbes(PathThread &Self, Edge &Hot, Spot From,
                   const abi::Event &What) {
  ProcessLock Lock(Self.process());
  if (!mayLeaveToProbes(Self, Hot, From, What) ||
      Self.process().Clock.isStopped())
    return;
  abi::Slot &Own = From.slot();
  PPPROFILER_ASSERT(From.In->Home == &Self);
  PPPROFILER_ASSERT(!Own.Callee || Own.Callee == distanceToCallee(Hot));
  Own.Callee = static_cast<abi::Relative>(distanceToCallee(Hot));
  if (What.Kind == abi::EventKind::Entry)
    Own.RefusedKeys = ~What.Key;
  Hot.Record->Flags |= format::SlotEdgeOwnsSlot;
  __atomic_store_n(&Own.Count, abi::Unwatched | Hot.Record->HeldCalls,
                   __ATOMIC_RELEASE);
  // A probe may have undone watchEdges, so the edge may still be listed.
  if (!Hot.NextUnwatched) {
    Hot.NextUnwatched = Self.Unwatched ? Self.Unwatched : &Hot;
    Self.Unwatched = &Hot;
  }
}

void watchEdges(PathThread &Any) {
  PPPROFILER_ASSERT(Local.HoldsLock);
  constexpr unsigned MostAttempts = 8;
  while (Edge *Hot = Any.Unwatched) {
    PPPROFILER_ASSERT(ownsSlot(*Hot));
    Any.Unwatched = Hot->NextUnwatched == Hot ? nullptr : Hot->NextUnwatched;
    Hot->NextUnwatched = nullptr;
    uint64_t &Count = Hot->From->Count;
    // Another thread may be in the middle of adding one, and put the count
    // back.
    for (unsigned I = 0;
         I < MostAttempts &&
         (__atomic_load_n(&Count, __ATOMIC_SEQ_CST) & abi::Unwatched);
         ++I) {
      Hot->Record->HeldCalls = Count & ~abi::Unwatched;
      Hot->Record->HeldCalls =
          __atomic_exchange_n(&Count, 0, __ATOMIC_SEQ_CST) & ~abi::Unwatched;
      for (unsigned Spin = 0; &Any != Local.Self && Spin < 16; ++Spin)
        arch::spinPause();
    }
  }
}

void settleExit(PathThread &Self, Block &Own, const abi::Event &What) {
  PPPROFILER_ASSERT(What.Kind == abi::EventKind::Steps &&
                    What.Slot < Own.Running->SlotCount);
  if (mustStayWatched(Own, What))
    return;
  uint64_t Settled = abi::Unwatched;
  if (Own.RestoresPosition && (What.Flags & abi::EventEnds)) {
    int64_t Back = distance(Own.Header, Own.EnteredFrom);
    if (!isRelative(Back))
      return;
    Own.Header->ReturnsTo = static_cast<abi::Relative>(Back);
    Settled = Restoring;
    Self.allowFastPath();
  }
  uint64_t &Count = Own.slot(What.Slot).Count;
  __atomic_store_n(&Count, Settled, __ATOMIC_SEQ_CST);
  if (__atomic_load_n(&Self.Paths->BlocksMigrate, __ATOMIC_SEQ_CST))
    Count = 0;
}

void clearSlotCounts(Block &Own, bool MayRace) {
  PPPROFILER_ASSERT(Local.HoldsLock);
  for (uint32_t I = 0; I < Own.Running->SlotCount; ++I)
    if (Own.slot(I).Count & abi::Unwatched)
      clearCount(Own.slot(I).Count, abi::Unwatched, MayRace);
}

static void watchExits(PathThread &Any) {
  for (Block *Own = Any.NewestBlock; Own; Own = Own->Older)
    for (uint32_t I = 0; I < Own->Running->SlotCount; ++I)
      if (uint64_t &Count = Own->slot(I).Count;
          Count == abi::Unwatched || Count == Restoring)
        Count = 0;
}

void beginMigration(Process &P, PathState &Paths) {
  if (Paths.BlocksMigrate)
    return;
  ProcessLock Lock(P);
  forEachThread<PathThread>(
      P, [](PathThread &Each) { Each.Tracked = *Each.Position; });
  __atomic_store_n(&Paths.BlocksMigrate, true, __ATOMIC_SEQ_CST);
  P.beginEpoch();
  forEachThread<PathThread>(P, watchEdges);
  forEachThread<PathThread>(P, watchExits);
}

// A signal handler may fork between a probe's count and its reading of the
// callee's block. Such a handler's block restores the probe's slot.
void zeroParentsSlots(Process &P, PathThread *Forking) {
  constexpr unsigned MostNestedHandlers = 8;
  struct {
    abi::Slot *Interrupted;
    abi::Relative Callee;
  } Kept[MostNestedHandlers];
  unsigned Count = 0;
  for (Block *Each = Forking
                         ? Forking->Paths->Blocks.find(**Forking->Position).In
                         : nullptr;
       Each && Count < MostNestedHandlers; Each = Each->Caller)
    if (Each->RestoresPosition && leadsToCallee(*Each->EnteredFrom))
      Kept[Count++] = {Each->EnteredFrom, Each->EnteredFrom->Callee};

  P.Mapped.replaceWithZeros();

  while (Count--) {
    auto *Callee = pointerAt<abi::BlockHeader>(
        addressOf(Kept[Count].Interrupted) + Kept[Count].Callee);
    if (Forking->Paths->Blocks.find(*Callee)) {
      Kept[Count].Interrupted->Callee = Kept[Count].Callee;
      Callee->Position = Forking->Position;
    }
  }
}

} // namespace ppprofiler::rt
