#include "Instances.h"

#include "TimeRecorder.h"
#include "core/Locks.h"
#include "os/Process.h"

namespace ppprofiler::rt {

using format::HistoryKind;
using Place = KeptInstances::Place;

/// A shorter instance has hardly a sample or a wait to show.
static constexpr uint64_t LeastSlowNs = 50'000;

void OpenInstance::add(format::Id Key, format::InstancePart Part) {
  uint32_t Index = 0;
  for (; Index < PartCount; ++Index) {
    if (Keys[Index] == Key && Parts[Index].Kind == Part.Kind) {
      Parts[Index].Ns += Part.Ns;
      return;
    }
  }
  if (PartCount < format::MostInstanceParts) {
    ++PartCount;
  } else {
    // The least part gives way, and a reader finds its time not placed. Equal
    // ones take turns, so that a newcomer has time to grow.
    Index = ++Evictions % PartCount;
    for (uint32_t Other = 0; Other < PartCount; ++Other)
      if (Parts[Other].Ns < Parts[Index].Ns / 2)
        Index = Other;
  }
  Keys[Index] = Key;
  Parts[Index] = Part;
}

bool OpenInstances::needsRoomFor(const Node &Region) {
  while (Depth && Levels[Depth - 1]->Region->Depth >= Region.Depth)
    --Depth;
  return Depth < MostNested && !Levels[Depth];
}

void OpenInstances::makeRoom(TimeThread &Self) {
  PPPROFILER_ASSERT(Depth < MostNested);
  Levels[Depth] = Self.make<OpenInstance>();
}

void OpenInstances::begin(TimeThread &Self, const Node &Region, uint64_t Now) {
  uint32_t Level = Depth;
  if (Level == MostNested || !Levels[Level])
    return;
  OpenInstance &Begun = *Levels[Level];
  Begun.Region = &Region;
  Begun.StartNs = Now;
  Begun.AtStart = clocksOf(Self);
  Begun.PartCount = 0;
  signalFence();
  Depth = Level + 1;
}

void OpenInstances::add(HistoryKind Kind, const format::TimeRecord &Record,
                        uint64_t Ns) {
  // Samples spread over many lines, so those of one node share a part.
  format::Id Key = Kind == HistoryKind::User ? Record.Node : Record.Self;
  for (uint32_t Level = 0; Level < Depth; ++Level)
    Levels[Level]->add(Key, {Record.Self, static_cast<uint32_t>(Kind), Ns});
}

void OpenInstances::addLockWait(format::Id Record, uint64_t Ns) {
  for (uint32_t Level = 0; Level < Depth; ++Level)
    Levels[Level]->add(
        Record, {Record, static_cast<uint32_t>(HistoryKind::LockWait), Ns});
}

static format::ThreadClocks clocksSince(const TimeThread &Self,
                                        const format::ThreadClocks &Start) {
  format::ThreadClocks Now = clocksOf(Self);
  return {lessOrZero(Now.RanNs, Start.RanNs),
          lessOrZero(Now.BlockedNs, Start.BlockedNs),
          lessOrZero(Now.RunnableNs, Start.RunnableNs)};
}

static uint64_t lengthOf(const format::ThreadClocks &Clocks) {
  return Clocks.RanNs + Clocks.BlockedNs + Clocks.RunnableNs;
}

/// Whether the instances may take more of the file. Those of the whole run come
/// first.
static bool hasRoom(const TimeThread &Self, bool IsOfWholeRun) {
  uint64_t Capacity = historyCapacity(Self.process()) / 6;
  return Self.Times->Slow.Bytes < (IsOfWholeRun ? Capacity : Capacity / 2) &&
         !os::isSandboxed() && !Self.recording().File.isNearlyFull();
}

/// The place among the slowest of the run that an instance of Ns would take;
/// null for none.
static Place *placeInRun(const TimeThread &Self, KeptInstances &Kept,
                         uint64_t Ns) {
  Place *Least = nullptr;
  for (Place &Each : Kept.Slowest) {
    if (!Each.Record && !hasRoom(Self, /*IsOfWholeRun=*/true))
      break;
    // It is empty, or from before a reset.
    if (Each.EndNs <= Self.recording().Record->StartNs)
      return &Each;
    if (Each.Ns < (Least ? Least->Ns : Ns))
      Least = &Each;
  }
  return Least;
}

static Place *placeInWindow(const TimeThread &Self, KeptInstances &Kept,
                            uint64_t Ns, uint64_t Now) {
  uint64_t Window = Now / KeptInstances::WindowNs;
  Place &Own = Kept.ByWindow[Window % KeptInstances::Windows];
  if (!Own.Record)
    return hasRoom(Self, /*IsOfWholeRun=*/false) ? &Own : nullptr;
  bool IsStale = Own.EndNs / KeptInstances::WindowNs != Window ||
                 Own.EndNs <= Self.recording().Record->StartNs;
  return IsStale || Own.Ns < Ns ? &Own : nullptr;
}

const OpenInstance *OpenInstances::end(TimeThread &Self, const Node &Region,
                                       uint64_t Now) {
  uint32_t Level = Depth;
  while (Level && Levels[Level - 1]->Region != &Region)
    --Level;
  if (!Level)
    return nullptr;
  Depth = Level - 1;
  const OpenInstance &Ended = *Levels[Depth];
  if (Now < Ended.StartNs + LeastSlowNs ||
      Ended.StartNs < Self.recording().Record->StartNs)
    return nullptr;
  // Other threads may be changing these. keepInstance asks again.
  KeptInstances *Kept = Self.Times->Slow.ByRegion.find({Region.Subject});
  uint64_t Ns = lengthOf(clocksSince(Self, Ended.AtStart));
  bool IsWanted =
      Kept ? placeInRun(Self, *Kept, Ns) || placeInWindow(Self, *Kept, Ns, Now)
           : hasRoom(Self, /*IsOfWholeRun=*/true);
  return IsWanted && Ns >= LeastSlowNs ? &Ended : nullptr;
}

static void write(TimeThread &Self, const OpenInstance &Ended, uint64_t Now,
                  Place &To) {
  if (!To.Record) {
    RecordBuilder<format::SlowInstanceRecord> Added(Self.recording().File);
    if (!Added)
      return;
    To.Record = Added.publish(format::Tag::SlowInstance);
    Self.Times->Slow.Bytes += sizeof(*To.Record);
    Self.recording().HistoryBytes += sizeof(*To.Record);
  }
  format::SlowInstanceRecord &Record = *To.Record;
  // A reader copies from the front to the back.
  __atomic_store_n(&Record.EndAgainNs, 0, __ATOMIC_SEQ_CST);
  Record.Node = Ended.Region->id();
  Record.StartNs = Ended.StartNs;
  Record.Clocks = clocksSince(Self, Ended.AtStart);
  Record.PartCount = Ended.PartCount;
  copyBytes(Record.Parts, Ended.Parts,
            Ended.PartCount * sizeof(format::InstancePart));
  __atomic_store_n(&Record.EndNs, Now, __ATOMIC_RELEASE);
  __atomic_store_n(&Record.EndAgainNs, Now, __ATOMIC_RELEASE);
  To.Ns = lengthOf(Record.Clocks);
  To.EndNs = Now;
}

void keepInstance(TimeThread &Self, const OpenInstance &Ended, uint64_t Now) {
  ProcessLock Lock(Self.process());
  SlowInstances &Slow = Self.Times->Slow;
  RegionKey Key = {Ended.Region->Subject};
  Slow.Bytes += Slow.ByRegion.find(Key) ? 0 : sizeof(KeptInstances);
  KeptInstances *Kept = Slow.ByRegion.findOrAdd(Key, Self.process());
  if (!Kept)
    return;
  uint64_t Ns = lengthOf(clocksSince(Self, Ended.AtStart));
  if (Place *To = placeInRun(Self, *Kept, Ns))
    write(Self, Ended, Now, *To);
  if (Place *To = placeInWindow(Self, *Kept, Ns, Now))
    write(Self, Ended, Now, *To);
}

} // namespace ppprofiler::rt
