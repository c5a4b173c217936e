#include "FlatBlocks.h"

#include "Edges.h"
#include "Profile.h"
#include "Sampler.h"
#include "Timing.h"
#include "arch/Processor.h"
#include "core/Locks.h"

namespace ppprofiler::rt {

/// Its key is its Code and zero.
struct FlatBlock : PairKey {
  uint64_t *End;
  format::CountersRecord *Record;
  FlatBlock *Older;

  Code &running() const { return *pointerAt<Code>(First); }
  uint64_t *counters() const { return End - running().CounterCount; }
};

static FlatBlock *knownBlock(TreeThread &Self, Code &Running) {
  return Self.Tree.Index.find<FlatBlock>(addressOf(&Running), 0);
}

format::Id countersOf(TreeThread &Self, Code &Running) {
  FlatBlock *Own = Running.IsFlat ? knownBlock(Self, Running) : nullptr;
  return Own ? Own->Record->Self : 0;
}

/// End is null for a block that needs storage.
static FlatBlock *makeBlock(TreeThread &Self, Code &Running, void *End) {
  if (!recordLayout(Self.process(), Running))
    return nullptr;
  if (!End)
    End = allocateStorage(Self, Running.CounterCount, 0);
  uint32_t Size = Running.CounterCount * sizeof(uint64_t);
  RecordBuilder<format::CountersRecord> Record(Self, Size);
  auto *Made = End && Record ? Self.make<FlatBlock>() : nullptr;
  if (!Made)
    return nullptr;
  Record->Self = Self.recording().newId();
  Record->Layout = Running.Id;
  Record->Thread = Self.Record->Self;
  Record->Distance =
      static_cast<int64_t>(addressOf(End) - addressOf(Record.get()));
  Record->Excluded = {sizeof(format::CountersRecord), Size};
  *Made = {{addressOf(&Running), 0},
           static_cast<uint64_t *>(End),
           Record.publish(format::Tag::Counters),
           Self.Flat.Newest};
  Self.Flat.Newest = Made;
  return Self.addToIndex(*Made) ? Made : nullptr;
}

static void nameTarget(Process &P, TargetEdge &Edge) {
  const Code *Callee = codeAt(P.Known, Edge.Second);
  Function *Subject = Callee ? Callee->ownFunction() : nullptr;
  if (Subject && recordFunction(P, *Subject))
    Edge.Record->Function = Subject->Id;
}

void *enterFlatCode(TreeThread &Self, const Probe &Seen) {
  Process &P = Self.process();
  FlatBlock *Own = knownBlock(Self, Seen.Running);
  if (Own && Self.Sampler.HasTried &&
      Seen.Running.EntryAddress == Seen.Address &&
      Seen.Running.PlacedAfter == P.Known.Loads)
    return Own->End;
  Uninterrupted Guard;
  if (Guard) {
    ProcessLock Lock(P);
    if (!Self.Cells && !Self.Flat.Newest)
      Self.Cells = P.Cells.mapTable();
    notePlace(P, Seen.Running, Seen.Address);
    Own = knownBlock(Self, Seen.Running);
    if (!Own)
      Own = makeBlock(Self, Seen.Running, nullptr);
    if (TargetEdge *Edge = Self.Flat.Unnamed; Edge && !Edge->Record->Function)
      nameTarget(P, *Edge);
    if (!Self.Sampler.HasTried)
      needSamples(Self);
  }
  if (!Own)
    Self.recording().noteLoss(format::LossCalls);
  return Own ? Own->End : nullptr;
}

static TargetEdge *addTarget(TreeThread &Self, const FlatBlock &Own,
                             uint32_t Slot, uintptr_t Address) {
  Uninterrupted Guard;
  if (!Guard || !isUnderSizeCap(Self))
    return nullptr;
  PairKey Key = {targetKey(Own.End, Slot), Address};
  if (auto *Known = Self.Tree.Index.find<TargetEdge>(Key.First, Key.Second))
    return Known;
  RecordBuilder<format::TargetRecord> Record(Self);
  auto *Made = Record ? Self.make<TargetEdge>() : nullptr;
  if (!Made)
    return nullptr;
  Record->Counters = Own.Record->Self;
  Record->Slot = Slot;
  *Made = {Key, Record.publish(format::Tag::Target), false};
  return Self.addToIndex(*Made) ? Made : nullptr;
}

void countFlatTarget(TreeThread &Self, const Probe &Seen, void *Given,
                     uintptr_t Address) {
  // A fiber may have brought another thread's block.
  FlatBlock *Own = knownBlock(Self, Seen.Running);
  if (!Own)
    return;
  uint32_t Slot = Seen.What.Number;
  auto *Edge =
      Self.Tree.Index.find<TargetEdge>(targetKey(Own->End, Slot), Address);
  if (!Edge)
    Edge = addTarget(Self, *Own, Slot, Address);
  // The callee counts itself, so only its caller is lost.
  if (!Edge) {
    Self.recording().noteLoss(format::LossPaths);
    return;
  }
  format::TargetRecord &Record = *Edge->Record;
  if (!Record.Function && !Edge->IsSettled) {
    if (Uninterrupted Guard; Guard) {
      ProcessLock Lock(Self.process());
      nameTarget(Self.process(), *Edge);
      Self.Flat.Unnamed = Edge;
    }
  }
  if (Self.process().Clock.isStopped())
    return;
  arch::increment(Record.Calls);
  if (Record.Calls < CallsToWinSlot)
    return;
  Edge->IsSettled = true;
  allowFastPath(Self);
  abi2::Target &Way = targetIn(Own->End, Slot, Address);
  if (Given != Own->End || Way.Address)
    return;
  if (Uninterrupted Guard; Guard && !Way.Address) {
    Record.Counter = Own->End - &Way.Count - 1;
    Way.Address = Address;
  }
}

void inheritFlatBlocks(TreeThread &Child, const TreeThread &Parent) {
  for (FlatBlock *Each = Parent.Flat.Newest; Each; Each = Each->Older)
    if (Child.recording().File.takeOver(
            reinterpret_cast<char *>(Each->counters()),
            reinterpret_cast<char *>(Each->End)))
      makeBlock(Child, Each->running(), Each->End);
}

template <typename Change>
static void changeExcluded(TreeThread &Any, Change Apply) {
  for (FlatBlock *Each = Any.Flat.Newest; Each; Each = Each->Older) {
    auto *Excluded = reinterpret_cast<uint64_t *>(Each->Record + 1);
    for (uint32_t I = 0; I < Each->running().CounterCount; ++I)
      Apply(Excluded[I],
            __atomic_load_n(&Each->counters()[I], __ATOMIC_RELAXED));
  }
}

void pauseFlatCounts(TreeThread &Any) {
  changeExcluded(Any, [](uint64_t &Word, uint64_t Count) { Word -= Count; });
}

void unpauseFlatCounts(TreeThread &Any) {
  changeExcluded(Any, [](uint64_t &Word, uint64_t Count) { Word += Count; });
}

void clearFlatCounts(TreeThread &Any) {
  bool IsStopped = Any.process().Clock.isStopped();
  changeExcluded(Any, [&](uint64_t &Word, uint64_t Count) {
    Word = IsStopped ? 0 : Count;
  });
}

} // namespace ppprofiler::rt
