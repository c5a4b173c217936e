#include "FlatRecorder.h"

#include "arch/Processor.h"
#include "core/Locks.h"
#include "recorders/profile/paths/Slots.h"

namespace ppprofiler::rt {

/// End is null for a block that needs storage.
static FlatBlock *makeBlock(FlatThread &Self, Code &Running, void *End) {
  PPPROFILER_ASSERT(Local.IsChanging && Running.IsFlat);
  if (__atomic_load_n(&Running.Generation, __ATOMIC_ACQUIRE) !=
      Self.recording().Generation) {
    ProcessLock Lock(Self.process());
    if (!recordLayout(Self.process(), Running))
      return nullptr;
  }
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
  auto *Made = Self.make<FlatBlock>();
  if (!Made)
    return nullptr;
  *Made = {{&Running},
           static_cast<uint64_t *>(End),
           Record.publish(format::Tag::Counters),
           Self.NewestFlat,
           nullptr,
           false};
  __atomic_store_n(&Self.NewestFlat, Made, __ATOMIC_RELEASE);
  // An inherited block may come after the function has been given another.
  return Self.FlatBlocks.find({&Running}) ? Made
                                          : Self.FlatBlocks.insert(*Made, Self);
}

static void inherit(FlatThread &Self, FlatBlock &Parents) {
  if (Parents.IsInherited)
    return;
  Parents.IsInherited = true;
  if (Self.recording().File.takeOver(
          reinterpret_cast<char *>(Parents.counters()),
          reinterpret_cast<char *>(Parents.End)))
    makeBlock(Self, *Parents.Running, Parents.End);
}

void inheritCounters(FlatThread &Self, Code &Running) {
  const auto *Parent = static_cast<FlatThread *>(Self.ForkedFrom);
  if (FlatBlock *Found = Parent->FlatBlocks.find({&Running}))
    inherit(Self, *Found);
}

// The child's stack does not show a fiber's functions, nor those that returned
// before it began its profile. They have counted in pages that were zeroed.
void FlatRecorder::flush(Process &P) {
  PathRecorder::flush(P);
  auto *Self = knownThread<FlatThread>();
  for (Thread *Parent = Self ? Self->ForkedFrom : nullptr; Parent;
       Parent = Parent->ForkedFrom)
    for (FlatBlock *Each = static_cast<FlatThread *>(Parent)->NewestFlat; Each;
         Each = Each->Older)
      for (const uint64_t *Count = Each->counters();
           !Each->IsInherited && Count != Each->End; ++Count)
        if (*Count)
          inherit(*Self, *Each);
}

static void nameTarget(Process &P, TargetEdge &Edge) {
  const Code *Callee = loadedCodeAt(P, Edge.Address);
  Function *Subject = Callee ? Callee->ownFunction() : nullptr;
  if (Subject && recordFunction(P, *Subject))
    Edge.Record->Function = Subject->Id;
}

void *FlatRecorder::enterFlat(Thread &Any, const Probe &Seen) {
  auto &Self = static_cast<FlatThread &>(Any);
  Process &P = Self.process();
  FlatBlock *Own = Self.FlatBlocks.find({&Seen.Running});
  bool IsPlaced = Seen.Running.EntryAddress == Seen.Address &&
                  Seen.Running.PlacedAfter == P.Known.Loads;
  if (Own && IsPlaced)
    return Own->End;
  // Each thread comes here for each function, so it avoids the lock.
  if (Uninterrupted Guard; Guard) {
    if (!IsPlaced) {
      ProcessLock Lock(P);
      notePlace(P, Seen.Running, Seen.What, Seen.Address);
    }
    Own = Self.FlatBlocks.find({&Seen.Running});
    if (!Own)
      Own = makeBlock(Self, Seen.Running, nullptr);
    if (TargetEdge *Edge = Self.Unnamed;
        Edge && Edge->Record && !Edge->Record->Function) {
      ProcessLock Lock(P);
      if (Edge->Record)
        nameTarget(P, *Edge);
    }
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
  TargetEdge *Edge = Self.Targets.find(Key);
  if (Edge && Edge->Record)
    return Edge;
  RecordBuilder<format::TargetRecord> Record(Self);
  if (!Record)
    return nullptr;
  ProcessLock Lock(Self.process());
  if (!Edge) {
    Edge = Self.Targets.add({Key, nullptr, nullptr, 0, Own.NewestTarget, false},
                            Self);
    if (!Edge)
      return nullptr;
    Own.NewestTarget = Edge;
  }
  Record->Counters = Own.Record->Self;
  Record->Slot = Key.FirstCounter;
  Edge->Home = moduleAround(Self.process(), Key.Address);
  Edge->Bias = Edge->Home ? Edge->Home->Bias : 0;
  Edge->Record = Record.publish(format::Tag::Target);
  return Edge;
}

/// A function may run in another thread's block, which a fiber has brought.
static FlatBlock *ownBlock(FlatThread &Self, Code &Running) {
  if (FlatBlock *Known = Self.FlatBlocks.find({&Running}))
    return Known;
  Uninterrupted Guard;
  if (!Guard)
    return nullptr;
  ProcessLock Lock(Self.process());
  if (Self.ForkedFrom)
    inheritCounters(Self, Running);
  FlatBlock *Known = Self.FlatBlocks.find({&Running});
  return Known ? Known : makeBlock(Self, Running, nullptr);
}

void FlatRecorder::countTarget(Thread &Any, const Probe &Seen, void *Given,
                               uintptr_t Address) {
  auto &Self = static_cast<FlatThread &>(Any);
  FlatBlock *Own = ownBlock(Self, Seen.Running);
  if (!Own)
    return;
  TargetKey Key = {Own->End, Seen.What.FirstCounter, Address};
  TargetEdge *Edge = Self.Targets.find(Key);
  if (!Edge || !Edge->Record)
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
  abi::Target *Ways = targetsIn(Own->End, Seen.What.FirstCounter);
  for (unsigned I = 0; Given == Own->End && I < abi::SlotsOfIndirectCall; ++I) {
    if (Ways[I].Address)
      continue;
    if (Uninterrupted Guard; Guard && !Ways[I].Address && !Record.Counter) {
      Record.Counter = Own->End - &Ways[I].Count - 1;
      Ways[I].Address = Address;
    }
    return;
  }
}

/// See format::CountersRecord::Excluded.
static uint64_t *excludedOf(const FlatBlock &Own) {
  return reinterpret_cast<uint64_t *>(Own.Record + 1);
}

/// No thread is calling its address, as the code that was there is gone.
static void retire(const Process &P, const FlatBlock &Own, TargetEdge &Edge) {
  format::TargetRecord &Record = *Edge.Record;
  Edge.IsSettled = false;
  Edge.Record = nullptr;
  Edge.Divided = 0;
  if (!Record.Counter)
    return;
  uint32_t Index = Own.Running->CounterCount - 1 - Record.Counter;
  uint64_t &Count = Own.counters()[Index];
  Record.Calls += (P.Clock.isStopped() ? 0 : Count) - excludedOf(Own)[Index];
  Record.Counter = 0;
  Count = excludedOf(Own)[Index] = 0;
  static_assert(offsetof(abi::Target, Count) == sizeof(uint64_t));
  (&Count)[-1] = 0;
}

void FlatRecorder::noteLoad(Process &P, const Module &Loaded) {
  forEachThread<FlatThread>(P, [&](FlatThread &Any) {
    for (FlatBlock *Own = Any.NewestFlat; Own; Own = Own->Older)
      for (TargetEdge *Each = Own->NewestTarget; Each; Each = Each->Older)
        if (Each->Record && Each->Address >= Loaded.Start &&
            Each->Address < Loaded.End &&
            (Each->Home != &Loaded || Each->Bias != Loaded.Bias ||
             Loaded.BuildId.empty()))
          retire(P, *Own, *Each);
  });
}

template <typename Change>
static void changeExcluded(Process &P, Change Apply) {
  forEachThread<FlatThread>(P, [&](FlatThread &Any) {
    for (FlatBlock *Each = Any.NewestFlat; Each; Each = Each->Older) {
      for (uint32_t I = 0; I < Each->Running->CounterCount; ++I)
        Apply(excludedOf(*Each)[I],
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
  forEachThread<FlatThread>(P, forgetDividedCounts);
  bool IsStopped = P.Clock.isStopped();
  changeExcluded(
      P, [&](uint64_t &Word, uint64_t Count) { Word = IsStopped ? 0 : Count; });
}

} // namespace ppprofiler::rt
