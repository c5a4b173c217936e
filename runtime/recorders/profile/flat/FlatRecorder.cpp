#include "FlatRecorder.h"

#include "arch/Processor.h"
#include "core/Locks.h"
#include "recorders/profile/paths/Slots.h"

namespace ppprofiler::rt {

/// End is null for a block that needs storage.
static FlatBlock *makeBlock(FlatThread &Self, Code &Running, void *End) {
  PPPROFILER_ASSERT(Local.HoldsLock && Running.IsFlat);
  if (!recordLayout(Self.process(), Running))
    return nullptr;
  if (!End)
    End = allocateStorage(Self, Running.CounterCount, 0);
  uint32_t Size = Running.CounterCount * sizeof(uint64_t);
  RecordBuilder<format::CountersRecord> Record(Self, Size);
  if (!End || !Record)
    return nullptr;
  Record->Self = Self.recording().newId();
  Record->Layout = Running.Id;
  Record->Thread = Self.Record->Self;
  Record->Distance =
      static_cast<int64_t>(addressOf(End) - addressOf(Record.get()));
  Record->Excluded = {sizeof(format::CountersRecord), Size};
  FlatBlock *Made = Self.FlatBlocks.add({{&Running},
                                         static_cast<uint64_t *>(End),
                                         Record.publish(format::Tag::Counters),
                                         Self.NewestFlat,
                                         nullptr},
                                        Self);
  if (Made)
    Self.NewestFlat = Made;
  return Made;
}

static void nameTarget(Process &P, TargetEdge &Edge) {
  const Code *Callee = codeAt(P.Known, Edge.Address);
  Function *Subject = Callee ? Callee->ownFunction() : nullptr;
  if (Subject && recordFunction(P, *Subject))
    Edge.Record->Function = Subject->Id;
}

void *FlatRecorder::enterFlat(Thread &Any, const Probe &Seen) {
  auto &Self = static_cast<FlatThread &>(Any);
  Process &P = Self.process();
  FlatBlock *Own = Self.FlatBlocks.find({&Seen.Running});
  if (Own && Seen.Running.EntryAddress == Seen.Address &&
      Seen.Running.PlacedAfter == P.Known.Loads)
    return Own->End;
  Uninterrupted Guard;
  if (Guard) {
    ProcessLock Lock(P);
    if (!Self.Cells && !Self.NewestFlat)
      Self.Cells = P.Cells.mapTable();
    notePlace(P, Seen.Running, Seen.What, Seen.Address);
    Own = Self.FlatBlocks.find({&Seen.Running});
    if (!Own)
      Own = makeBlock(Self, Seen.Running, nullptr);
    if (TargetEdge *Edge = Self.Unnamed; Edge && !Edge->Record->Function)
      nameTarget(P, *Edge);
  }
  if (!Own)
    Self.recording().noteLoss(format::LossCalls);
  return Own ? Own->End : nullptr;
}

static TargetEdge *addTarget(FlatThread &Self, FlatBlock &Own,
                             const TargetKey &Key) {
  Uninterrupted Guard;
  if (!Guard || !isUnderSizeCap(Self))
    return nullptr;
  if (TargetEdge *Known = Self.Targets.find(Key))
    return Known;
  RecordBuilder<format::TargetRecord> Record(Self);
  if (!Record)
    return nullptr;
  Record->Counters = Own.Record->Self;
  Record->Slot = Key.FirstCounter;
  TargetEdge *Made = Self.Targets.add(
      {Key, Record.publish(format::Tag::Target), Own.NewestTarget, false},
      Self);
  if (Made)
    Own.NewestTarget = Made;
  return Made;
}

void FlatRecorder::countTarget(Thread &Any, const Probe &Seen, void *Given,
                               uintptr_t Address) {
  auto &Self = static_cast<FlatThread &>(Any);
  // A fiber may have brought another thread's block.
  FlatBlock *Own = Self.FlatBlocks.find({&Seen.Running});
  if (!Own)
    return;
  TargetKey Key = {Own->End, Seen.What.FirstCounter, Address};
  TargetEdge *Edge = Self.Targets.find(Key);
  if (!Edge)
    Edge = addTarget(Self, *Own, Key);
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
      Self.Unnamed = Edge;
    }
  }
  if (Self.process().Clock.isStopped())
    return;
  arch::increment(Record.Calls);
  if (Record.Calls < CallsToWinSlot)
    return;
  Edge->IsSettled = true;
  Self.allowFastPath();
  abi::Target &Way = targetIn(Own->End, Seen.What.FirstCounter, Address);
  if (Given != Own->End || Way.Address)
    return;
  if (Uninterrupted Guard; Guard && !Way.Address) {
    Record.Counter = Own->End - &Way.Count - 1;
    Way.Address = Address;
  }
}

// Any of a forked child's running functions may still count in its parent's
// blocks, so it takes them all over.
bool FlatRecorder::beginThread(Thread &Any) {
  auto &Self = static_cast<FlatThread &>(Any);
  const auto *Parent = static_cast<FlatThread *>(Self.ForkedFrom);
  for (FlatBlock *Each = Parent ? Parent->NewestFlat : nullptr; Each;
       Each = Each->Older)
    if (Self.recording().File.takeOver(
            reinterpret_cast<char *>(Each->counters()),
            reinterpret_cast<char *>(Each->End)))
      makeBlock(Self, *Each->Running, Each->End);
  return PathRecorder::beginThread(Self);
}

/// See format::CountersRecord::Excluded.
template <typename Change>
static void changeExcluded(Process &P, Change Apply) {
  forEachThread<FlatThread>(P, [&](FlatThread &Any) {
    for (FlatBlock *Each = Any.NewestFlat; Each; Each = Each->Older) {
      auto *Excluded = reinterpret_cast<uint64_t *>(Each->Record + 1);
      for (uint32_t I = 0; I < Each->Running->CounterCount; ++I)
        Apply(Excluded[I],
              __atomic_load_n(&Each->counters()[I], __ATOMIC_RELAXED));
    }
  });
}

void FlatRecorder::pause(Process &P) {
  PathRecorder::pause(P);
  changeExcluded(P, [](uint64_t &Word, uint64_t Count) { Word -= Count; });
}

void FlatRecorder::unpause(Process &P) {
  PathRecorder::unpause(P);
  changeExcluded(P, [](uint64_t &Word, uint64_t Count) { Word += Count; });
}

void FlatRecorder::reset(Process &P) {
  PathRecorder::reset(P);
  bool IsStopped = P.Clock.isStopped();
  changeExcluded(
      P, [&](uint64_t &Word, uint64_t Count) { Word = IsStopped ? 0 : Count; });
}

} // namespace ppprofiler::rt
