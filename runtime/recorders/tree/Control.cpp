#include "Control.h"

#include "Edges.h"
#include "core/Control.h"
#include "core/Locks.h"

namespace ppprofiler::rt {

static size_t countersSize(const Block &Own) {
  return Own.Running->CounterCount * sizeof(uint64_t);
}

void holdCounts(TreeThread &Any) {
  watchEdges(Any);
  Any.StoppedIn = Any.Shared->Map.find(**Any.Position).In;
  if (Any.StoppedIn && Any.StoppedIn->Home != &Any)
    Any.StoppedIn = nullptr;
  for (Block *Each = Any.StoppedIn; Each; Each = Each->Caller) {
    if (!Each->HeldCounters && countersSize(*Each))
      Each->HeldCounters = static_cast<uint64_t *>(
          Any.process().Memory.allocate(countersSize(*Each)));
    if (Each->HeldCounters)
      copyBytes(Each->HeldCounters, Each->counters(), countersSize(*Each));
  }
}

void restoreCounters(TreeThread &Any) {
  for (Block *Each = Any.StoppedIn; Each; Each = Each->Caller)
    if (Each->HeldCounters)
      copyBytes(Each->counters(), Each->HeldCounters, countersSize(*Each));
}

void clearCounts(TreeThread &Any) {
  bool MayRace =
      &Any != Local.Self && !(Any.Record->Flags & format::ThreadEnded);
  for (Block *Each = Any.NewestBlock; Each; Each = Each->Older) {
    for (uint32_t I = 0; I < Each->Running->CounterCount; ++I)
      clearCount(Each->counters()[I], 0, MayRace);
    if (Each->HeldCounters)
      zeroBytes(Each->HeldCounters, countersSize(*Each));
    for (uint32_t I = 0; I < Each->Running->SlotCount; ++I)
      if (Each->slot(I).Count & abi2::Unwatched)
        clearCount(Each->slot(I).Count, abi2::Unwatched, MayRace);
  }
}

void beginMigration(Process &P, TreeState &Shared) {
  if (Shared.BlocksMigrate)
    return;
  ProcessLock Lock(P);
  for (Thread *Each = P.recording().Threads; Each; Each = Each->Next) {
    auto &Any = static_cast<TreeThread &>(*Each);
    Any.Tracked = *Any.Position;
  }
  __atomic_store_n(&Shared.BlocksMigrate, true, __ATOMIC_SEQ_CST);
  P.beginEpoch();
  for (Thread *Each = P.recording().Threads; Each; Each = Each->Next) {
    auto &Any = static_cast<TreeThread &>(*Each);
    watchEdges(Any);
    // What is still unwatched are exits, which count nothing.
    for (Block *Own = Any.NewestBlock; Own; Own = Own->Older)
      for (uint32_t I = 0; I < Own->Running->SlotCount; ++I)
        if (Own->slot(I).Count == abi2::Unwatched)
          Own->slot(I).Count = 0;
  }
}

// A signal handler may fork between a probe's count and its reading of the
// callee's block. Such a handler's block restores the probe's slot.
void leaveParentsBlocks(Process &P, TreeThread *Forking) {
  constexpr unsigned MostNestedHandlers = 8;
  struct {
    abi2::Slot *Interrupted;
    abi2::Relative Callee;
  } Kept[MostNestedHandlers];
  unsigned Count = 0;
  for (Block *Each = Forking ? Forking->Shared->Map.find(**Forking->Position).In
                             : nullptr;
       Each && Count < MostNestedHandlers; Each = Each->Caller)
    if (Each->RestoresPosition && Each->EnteredFrom->Callee)
      Kept[Count++] = {Each->EnteredFrom, Each->EnteredFrom->Callee};

  P.Mapped.replaceWithZeros();

  while (Count--) {
    auto *Callee = pointerAt<abi2::BlockHeader>(
        addressOf(Kept[Count].Interrupted) + Kept[Count].Callee);
    if (Forking->Shared->Map.find(*Callee)) {
      Kept[Count].Interrupted->Callee = Kept[Count].Callee;
      Callee->Position = Forking->Position;
    }
  }
}

} // namespace ppprofiler::rt
