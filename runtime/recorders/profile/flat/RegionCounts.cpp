#include "RegionCounts.h"

#include "FlatRecorder.h"
#include "core/Locks.h"

namespace ppprofiler::rt {

/// As format::CountersRecord::Excluded defines it.
static uint64_t countOf(const FlatBlock &Own, uint32_t Index, bool IsStopped) {
  return (IsStopped ? 0 : Own.counters()[Index]) -
         reinterpret_cast<const uint64_t *>(Own.Record + 1)[Index];
}

/// Write makes the record, and gives its counts. Null if there is no room.
template <typename Writer>
static uint64_t *partOf(FlatThread &Self, RegionPartKey Key, Writer Write) {
  RegionPart *Known = Self.ByRegion.find(Key);
  if (uint64_t *Counts = !Known && isUnderSizeCap(Self) ? Write() : nullptr)
    Known = Self.ByRegion.add({Key, Counts}, Self);
  if (!Known)
    Self.recording().noteLoss(format::LossPaths);
  return Known ? Known->Counts : nullptr;
}

static void divideTarget(FlatThread &Self, const FlatBlock &Own,
                         TargetEdge &Edge, format::Id Region, bool IsStopped) {
  const format::TargetRecord &Whole = *Edge.Record;
  uint64_t Calls = Whole.Calls;
  if (Whole.Counter)
    Calls +=
        countOf(Own, Own.Running->CounterCount - 1 - Whole.Counter, IsStopped);
  uint64_t Before = Edge.Divided;
  Edge.Divided = Calls;
  if (!Region || Calls <= Before)
    return;
  if (uint64_t *Part = partOf(Self, {&Whole, Region}, [&]() -> uint64_t * {
        RecordBuilder<format::RegionTargetRecord> Record(Self);
        if (!Record)
          return nullptr;
        Record->Counters = Whole.Counters;
        Record->Region = Region;
        Record->Slot = Whole.Slot;
        Record->Function = Whole.Function;
        return &Record.publish(format::Tag::RegionTarget)->Calls;
      }))
    *Part += Calls - Before;
}

static void divideBlock(FlatThread &Self, FlatBlock &Own, format::Id Region,
                        bool IsStopped) {
  uint32_t Size = Own.Running->CounterCount;
  if (!Own.Divided)
    Own.Divided = Self.make<uint64_t>(Size * sizeof(uint64_t));
  if (!Own.Divided)
    return Self.recording().noteLoss(format::LossPaths);
  uint32_t First = 0;
  while (First < Size && countOf(Own, First, IsStopped) == Own.Divided[First])
    ++First;
  uint64_t *Part = nullptr;
  if (Region && First < Size)
    Part = partOf(Self, {Own.Record, Region}, [&]() -> uint64_t * {
      RecordBuilder<format::RegionCountsRecord> Record(Self,
                                                       Size * sizeof(uint64_t));
      if (!Record)
        return nullptr;
      Record->Counters = Own.Record->Self;
      Record->Region = Region;
      return reinterpret_cast<uint64_t *>(
          Record.publish(format::Tag::RegionCounts) + 1);
    });
  for (uint32_t I = First; I < Size; ++I) {
    uint64_t Count = countOf(Own, I, IsStopped);
    if (Part && Count > Own.Divided[I])
      Part[I] += Count - Own.Divided[I];
    Own.Divided[I] = Count;
  }
  for (TargetEdge *Edge = Own.NewestTarget; Edge; Edge = Edge->Older)
    if (Edge->Record)
      divideTarget(Self, Own, *Edge, Region, IsStopped);
}

void divideCounts(FlatThread &Self, format::Id Region) {
  // A stop or a reset in another thread changes the Excluded words.
  ProcessLock Lock(Self.process());
  bool IsStopped = Self.process().Clock.isStopped();
  for (FlatBlock *Each = Self.NewestFlat; Each; Each = Each->Older)
    divideBlock(Self, *Each, Region, IsStopped);
}

void forgetDividedCounts(FlatThread &Any) {
  for (FlatBlock *Each = Any.NewestFlat; Each; Each = Each->Older) {
    if (Each->Divided)
      zeroBytes(Each->Divided, Each->Running->CounterCount * sizeof(uint64_t));
    for (TargetEdge *Edge = Each->NewestTarget; Edge; Edge = Edge->Older)
      Edge->Divided = 0;
  }
}

} // namespace ppprofiler::rt
