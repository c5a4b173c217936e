#include "estimate/RecentTime.h"

#include "estimate/IntervalParts.h"
#include "estimate/NodeTime.h"
#include "format/HeapRecords.h"
#include "llvm/ADT/MapVector.h"

using namespace llvm;

namespace ppprofiler {

using format::HistoryKind;

RecentTime::RecentTime(const ProcessInput &In, const BlockTable &Blocks,
                       const NodePlaces &Places, TimeSpan Span)
    : In(In), Blocks(Blocks), Places(Places), Libraries(In), Span(Span),
      Threads(In.Threads.size()) {
  for (const format::TimeRecord *Record : In.Records.Times)
    Times.set(Record->Self, Record);
  for (const format::LockWaitRecord *Record : In.Records.LockWaits)
    if (auto Self = fieldOf(*Record, &format::LockWaitRecord::Self))
      LockWaits.set(*Self, Record);
  for (const format::HistoryRecord *Record :
       historyAfter(In.Records, Span.FromNs))
    if (const uint32_t *Thread = Places.ThreadById.find(Record->Thread))
      forEachEntry(*Record,
                   [&](const HistoryEntry &Entry) { add(*Thread, Entry); });
  for (uint32_t Thread = 0; Thread < Threads.size(); ++Thread)
    addOpenEnd(Thread);
}

const format::TimeRecord *RecentTime::timeRecordOf(uint32_t Thread,
                                                   format::Id Id) const {
  const format::TimeRecord *const *Record = Times.find(Id);
  if (!Record)
    return nullptr;
  const NodePlace *Where = Places.findOrRoot((*Record)->Node);
  return !Where || Where->Thread == Thread ? *Record : nullptr;
}

NodeId RecentTime::nodeOf(uint32_t Thread, ArrayRef<format::Id> Path) {
  NodeId Node = RootNode;
  for (format::Id Function : Path) {
    const Label *Known = In.Labels.ById.find(Function);
    Label Callee = Known ? *Known : In.Labels.Unknown;
    NodeId &Child = Threads[Thread].SpelledNodes[{Node, Callee}];
    if (Child == RootNode)
      Child = In.Threads[Thread].Tree.add(Node, Callee);
    Node = Child;
  }
  return Node;
}

void RecentTime::add(uint32_t Thread, const HistoryEntry &Entry) {
  OfThread &Own = Threads[Thread];
  if (Entry.isOfTime()) {
    Seen One{Entry.AtNs, Entry.ns(1), timeRecordOf(Thread, Entry.record()),
             RootNode, Entry.Kind};
    if (One.Kind == HistoryKind::LongWait)
      Own.LongWaits.push_back(One.extent());
    if (!One.Record || !One.nsIn(Span))
      return;
    One.Spelled = nodeOf(Thread, Entry.Path);
    Own.Sightings.push_back(One);
  } else if (Entry.Kind == HistoryKind::Clocks) {
    TimeSpan When = {lessOrZero(Entry.AtNs, Entry.ns(0)), Entry.AtNs};
    // In a copy of a running process, the thread's record may be the older.
    if (Span.overlapNs(When) &&
        Entry.AtNs <= fieldOf(*In.Records.Threads[Thread],
                              &format::ThreadRecord::RecentSinceNs))
      Own.Stretches.push_back({When, {Entry.ns(1), Entry.ns(2), Entry.ns(3)}});
  } else if (Entry.Kind == HistoryKind::LockWait) {
    // A wait that stands only for itself lies right before its entry.
    uint64_t Ns = Span.holds(Entry.AtNs) ? Entry.ns(1) : 0;
    if (Entry.Values[1] == Entry.Values[2])
      Ns = Span.overlapNs({lessOrZero(Entry.AtNs, Entry.ns(1)), Entry.AtNs});
    if (!Ns)
      return;
    LockedFor &Sum = Own.LockWaits[Entry.record()];
    Sum = {SaturatingAdd(Sum.Ns, Ns), std::max(Sum.LongestNs, Entry.ns(2))};
  } else if (Entry.Kind == HistoryKind::HeapSize && Span.holds(Entry.AtNs)) {
    Own.HeapSizes.emplace_back(Entry.AtNs, Entry.Values[0]);
  }
}

/// The time since the last entry of its clocks, and the call that it sleeps in.
void RecentTime::addOpenEnd(uint32_t Thread) {
  const format::ThreadRecord &Record = *In.Records.Threads[Thread];
  if (!fieldOf(Record, &format::ThreadRecord::Recent))
    return;
  bool HasEnded = Record.Flags & format::ThreadEnded;
  uint64_t EndNs = HasEnded ? Record.AccountedNs : lastKnownNs(In.Records);
  format::ThreadClocks Open = openEndOf(Record, EndNs);
  Stretch Last = {{Record.RecentSinceNs, EndNs},
                  {Record.Recent.RanNs + Open.RanNs,
                   Record.Recent.BlockedNs + Open.BlockedNs,
                   Record.Recent.RunnableNs}};
  if (Span.overlapNs(Last.When))
    Threads[Thread].Stretches.push_back(Last);
  Seen Wait{EndNs, lessOrZero(EndNs, Record.WaitingSinceNs),
            timeRecordOf(Thread, Record.WaitingIn), RootNode,
            HistoryKind::LongWait};
  if (HasEnded || !Record.WaitingIn)
    return;
  Threads[Thread].LongWaits.push_back(Wait.extent());
  if (Wait.Record && Wait.nsIn(Span))
    Threads[Thread].Sightings.push_back(Wait);
}

Position RecentTime::positionOf(const Seen &One) const {
  Position At = ppprofiler::positionOf(*One.Record, Blocks, Places, Libraries);
  if (One.Spelled != RootNode)
    At.Node = One.Spelled;
  return At;
}

/// Where the span cuts a stretch, its long waits lie where they were seen, and
/// the rest is taken to be even.
format::ThreadClocks RecentTime::clocksIn(const OfThread &Own,
                                          const Stretch &Part) const {
  TimeSpan Inside = {std::max(Part.When.FromNs, Span.FromNs),
                     std::min(Part.When.ToNs, Span.ToNs)};
  if (Inside.ns() == Part.When.ns())
    return Part.Clocks;
  uint64_t WaitsNs = 0;
  uint64_t WaitsInsideNs = 0;
  for (TimeSpan Wait : Own.LongWaits) {
    WaitsNs += Wait.overlapNs(Part.When);
    WaitsInsideNs += Wait.overlapNs(Inside);
  }
  auto Evenly = [&](uint64_t Ns) {
    return shareOf(Ns, lessOrZero(Inside.ns(), WaitsInsideNs),
                   lessOrZero(Part.When.ns(), WaitsNs));
  };
  return {Evenly(Part.Clocks.RanNs),
          std::min(WaitsInsideNs, Part.Clocks.BlockedNs) +
              Evenly(lessOrZero(Part.Clocks.BlockedNs, WaitsNs)),
          Evenly(Part.Clocks.RunnableNs)};
}

static void addTime(Sighting &Sum, HistoryKind Kind, uint64_t Ns) {
  if (Kind == HistoryKind::User)
    Sum.UserNs += Ns;
  else if (Kind == HistoryKind::System || Kind == HistoryKind::LongSystem)
    Sum.SystemNs += Ns;
  else if (Kind == HistoryKind::Wait || Kind == HistoryKind::LongWait)
    Sum.WaitNs += Ns;
  else if (Kind == HistoryKind::Buffered)
    Sum.BufferedNs += Ns;
  else if (Kind == HistoryKind::Fault)
    Sum.FaultNs += Ns;
}

static void addSample(Sighting &Sum, uint64_t Ns) {
  Sum.SquaresUs += (Ns / 1000) * (Ns / 1000);
}

/// Where no clock tells a thread's idle time, that is the time of its waits.
static void setClocks(OwnedInterval &Whole, const format::ThreadClocks &Clocks,
                      const format::ProcessRecord &Process) {
  Whole.Ns = SaturatingAdd(Clocks.RanNs, Clocks.BlockedNs, Clocks.RunnableNs);
  Whole.IdleNs = SaturatingAdd(Clocks.BlockedNs, Clocks.RunnableNs);
  Whole.BlockedNs = Clocks.BlockedNs;
  if (hasFlag(Process, format::ProcessHasWaits))
    return;
  uint64_t WaitsNs = 0;
  for (const Sighting &One : Whole.Seen)
    WaitsNs = SaturatingAdd(WaitsNs, One.WaitNs);
  Whole.IdleNs = Whole.BlockedNs = std::min(WaitsNs, Whole.Ns);
}

static format::SampleSource
samplesSourceOf(const format::ThreadRecord &Record) {
  return fieldOf(Record, &format::ThreadRecord::Source)
      .value_or(format::SampleSource::None);
}

std::vector<ThreadEvidence> RecentTime::evidence() const {
  std::vector<ThreadEvidence> All;
  for (auto [Own, Record] : zip_equal(Threads, In.Records.Threads)) {
    ThreadEvidence &Evidence = All.emplace_back();
    Evidence.Source = samplesSourceOf(*Record);
    OwnedInterval &Whole = Evidence.Intervals.emplace_back();
    DenseMap<std::pair<const format::TimeRecord *, NodeId>, size_t> Index;
    for (const Seen &One : Own.Sightings) {
      auto [Slot, IsNew] =
          Index.try_emplace({One.Record, One.Spelled}, Whole.Seen.size());
      if (IsNew)
        Whole.Seen.push_back({positionOf(One)});
      Sighting &Sum = Whole.Seen[Slot->second];
      addTime(Sum, One.Kind, One.nsIn(Span));
      Sum.Samples += One.Kind == HistoryKind::User;
      if (One.Kind <= HistoryKind::Wait)
        addSample(Sum, One.Ns);
    }
    format::ThreadClocks Clocks{};
    for (const Stretch &Part : Own.Stretches) {
      format::ThreadClocks More = clocksIn(Own, Part);
      Clocks.RanNs += More.RanNs;
      Clocks.BlockedNs += More.BlockedNs;
      Clocks.RunnableNs += More.RunnableNs;
    }
    setClocks(Whole, Clocks, *In.Records.Process);
  }
  return All;
}

/// Takes a part of Ns in AllNs out of each figure of Rest.
static Sighting takePart(Sighting &Rest, uint64_t Ns, uint64_t AllNs) {
  Sighting Part{Rest.At};
  for (auto Field :
       {&Sighting::Samples, &Sighting::UserNs, &Sighting::SystemNs,
        &Sighting::WaitNs, &Sighting::SquaresUs, &Sighting::BufferedNs,
        &Sighting::Faults, &Sighting::FaultNs}) {
    Part.*Field = shareOf(Rest.*Field, Ns, AllNs);
    Rest.*Field -= Part.*Field;
  }
  return Part;
}

void RecentTime::restorePaths(MutableArrayRef<ThreadEvidence> Evidence) const {
  for (auto [Own, Running] : zip_equal(Threads, Evidence)) {
    DenseMap<uint64_t, SmallMapVector<NodeId, uint64_t, 2>> PathsOfRecord;
    for (const Seen &One : Own.Sightings)
      if (One.Spelled != RootNode)
        PathsOfRecord[One.Record->Self][One.Spelled] += One.nsIn(Span);
    for (OwnedInterval &Whole : Running.Intervals) {
      std::vector<Sighting> Restored;
      for (Sighting &Rest : Whole.Seen) {
        auto Found = PathsOfRecord.find(Rest.At.Record);
        if (Found == PathsOfRecord.end())
          continue;
        uint64_t AllNs = 0;
        for (uint64_t Ns : make_second_range(Found->second))
          AllNs += Ns;
        for (auto [Node, Ns] : Found->second) {
          Restored.emplace_back(takePart(Rest, Ns, AllNs)).At.Node = Node;
          AllNs -= Ns;
        }
      }
      append_range(Whole.Seen, Restored);
    }
  }
}

std::optional<LockWait> RecentTime::lockWaitOf(const LockReader &Locks,
                                               uint32_t Thread,
                                               format::Id Id) const {
  const format::LockWaitRecord *const *Record = LockWaits.find(Id);
  std::optional<LockWait> Wait = Record ? Locks.waitOf(**Record) : std::nullopt;
  if (!Wait || Wait->Thread != Thread)
    return std::nullopt;
  Wait->Waits = Wait->Ns = Wait->LongestNs = Wait->LongestHoldNs = 0;
  return Wait;
}

void RecentTime::readLockWaits() const {
  LockReader Locks(In, Blocks, Places);
  for (auto [Index, Own] : enumerate(Threads)) {
    for (auto [Id, Sum] : Own.LockWaits) {
      if (std::optional<LockWait> Wait = lockWaitOf(Locks, Index, Id)) {
        Wait->Ns = Sum.Ns;
        Wait->LongestNs = Sum.LongestNs;
        In.Owner.LockWaits.push_back(std::move(*Wait));
      }
    }
  }
  if (!In.Owner.HasLaterInterval)
    Locks.readOpen(Span.ToNs);
}

SiteId RecentTime::spotOf(const CountReader &Counts, uint32_t Thread,
                          const Position &At) const {
  if (At.Node == RootNode)
    return NoSite;
  std::optional<Site> Spot = spotAt(
      At, In.Threads[Thread].Tree.Nodes[At.Node].Callee, Counts, Libraries);
  return Spot ? In.Sites.add(*Spot) : NoSite;
}

SlowInstance RecentTime::explain(const format::SlowInstanceRecord &Record,
                                 NodePlace Where, const CountReader &Counts,
                                 const LockReader &Locks) const {
  SlowInstance Result{Where.Node, {Record.StartNs, Record.EndNs}, {}, {}, {}};
  const format::ThreadRecord &Running = *In.Records.Threads[Where.Thread];
  uint64_t PeriodNs = std::max(Running.TickNs, 1U);
  OwnedInterval Whole{Where.Node};
  for (const format::InstancePart &Part : partsOf(Record)) {
    auto Kind = static_cast<HistoryKind>(Part.Kind);
    if (Kind == HistoryKind::LockWait)
      if (auto Wait = lockWaitOf(Locks, Where.Thread, Part.Record))
        Result.LockWaits.emplace_back(std::move(*Wait)).Ns = Part.Ns;
    const format::TimeRecord *Time = timeRecordOf(Where.Thread, Part.Record);
    if (!Time || Kind > HistoryKind::Fault)
      continue;
    Sighting &One = Whole.Seen.emplace_back();
    One.At = ppprofiler::positionOf(*Time, Blocks, Places, Libraries);
    addTime(One, Kind, Part.Ns);
    if (Kind != HistoryKind::User)
      continue;
    // It holds the samples of all lines of its node.
    One.At.Code = nullptr;
    One.At.Library = nullptr;
    One.Samples = divideCeil(Part.Ns, PeriodNs);
    One.SquaresUs = Part.Ns / 1000 * (std::min(Part.Ns, PeriodNs) / 1000);
  }
  setClocks(Whole, Record.Clocks, *In.Records.Process);
  Result.Clocks = {Whole.Ns - Whole.IdleNs, Whole.BlockedNs,
                   Whole.IdleNs - Whole.BlockedNs};
  DividedInterval Divided =
      divideInterval(Whole, samplesSourceOf(Running), PeriodNs);
  for (auto [One, Part] : zip_equal(Whole.Seen, Divided.Parts))
    if (Part.At.Node != RootNode && (Part.CpuNs || Part.WaitNs))
      Result.Parts.push_back({Part.At.Node,
                              spotOf(Counts, Where.Thread, Part.At), Part.CpuNs,
                              Part.WaitNs, !One.SystemNs && !One.WaitNs});
  return Result;
}

void RecentTime::keep(const CountReader &Counts, TimeSpan OfInstances) const {
  std::vector<ThreadHistory> All(Threads.size());
  for (auto [Index, Own, Kept] : enumerate(Threads, All)) {
    for (const Stretch &Part : Own.Stretches)
      Kept.Stretches.push_back({{std::max(Part.When.FromNs, Span.FromNs),
                                 std::min(Part.When.ToNs, Span.ToNs)},
                                clocksIn(Own, Part)});
    Kept.HeapSizes = Own.HeapSizes;
    DenseMap<const format::TimeRecord *, SiteId> Spots;
    for (const Seen &One : Own.Sightings) {
      // These two only bound the time in the kernel that samples leave over.
      if (One.Kind == HistoryKind::Buffered || One.Kind == HistoryKind::Fault)
        continue;
      Position At = positionOf(One);
      auto [Spot, IsNew] = Spots.try_emplace(One.Record);
      if (IsNew)
        Spot->second = spotOf(Counts, Index, At);
      Kept.Glimpses.push_back({std::min(One.AtNs, Span.ToNs), One.nsIn(Span),
                               At.Node, Spot->second, One.isWait(),
                               One.isWhole()});
    }
  }
  // An interval has the looks from before its start, too.
  TimeSpan OfLooks = OfInstances;
  if (In.Owner.IsInterval && !In.Owner.IsSpan)
    OfLooks.FromNs = 0;
  for (auto [Kept, Owners] :
       zip_equal(All, readHeapLooks(In, Blocks, Places, OfLooks,
                                    lastKnownNs(In.Records))))
    Kept.HeapOwners = std::move(Owners);
  LockReader Locks(In, Blocks, Places);
  for (const format::SlowInstanceRecord *Record :
       instancesIn(In.Records, OfInstances))
    if (const NodePlace *Where = Places.find(Record->Node))
      All[Where->Thread].Instances.push_back(
          explain(*Record, *Where, Counts, Locks));
  for (auto [Running, Kept] : zip_equal(In.Threads, All))
    Running.History = std::make_shared<ThreadHistory>(std::move(Kept));
}

} // namespace ppprofiler
