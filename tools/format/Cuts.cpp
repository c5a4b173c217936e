#include "format/Cuts.h"

#include "format/FlatParts.h"
#include "format/History.h"
#include "format/NodeRecords.h"
#include "format/RecordWriter.h"
#include "format/TimeEvidence.h"
#include "llvm/Support/LEB128.h"

using namespace llvm;

namespace ppprofiler {

using format::Id;
using format::Tag;

std::string Baseline::encode() const {
  std::string Bytes;
  auto Add = [&](uint64_t Value) {
    std::array<uint8_t, 10> Digits{};
    Bytes.append(reinterpret_cast<char *>(Digits.data()),
                 encodeULEB128(Value, Digits.data()));
  };
  Add(EndNs);
  Add(EndUnixNs);
  size_t Last = 0;
  for (size_t Index = 0; Index < Words.size(); ++Index) {
    if (Words[Index]) {
      Add(Index - std::exchange(Last, Index));
      Add(Words[Index]);
    }
  }
  return Bytes;
}

std::optional<Baseline> Baseline::decode(StringRef Bytes, uint64_t FileBytes) {
  const uint8_t *At = Bytes.bytes_begin();
  const char *Problem = nullptr;
  auto Next = [&] {
    return decodeULEB128AndInc(At, Bytes.bytes_end(), &Problem);
  };
  Baseline Result;
  Result.EndNs = Next();
  Result.EndUnixNs = Next();
  Result.Words.resize(FileBytes / sizeof(uint64_t));
  for (uint64_t Index = 0; At < Bytes.bytes_end() && !Problem;) {
    Index += Next();
    if (Index >= Result.Words.size())
      return std::nullopt;
    Result.Words[Index] = Next();
  }
  return Problem ? std::nullopt : std::optional(std::move(Result));
}

namespace {

class Cutter {
public:
  Cutter(const Recording &File, Baseline &Before, CutFor Purpose);

  std::string cut(uint64_t NowUnixNs);

private:
  /// What a counter, which is Now, has gained. Place is in the file.
  template <typename Number> Number gain(const Number &Place, Number Now);
  template <typename Number> Number gain(const Number &Counter) {
    return gain(Counter, Counter);
  }
  /// For the longest of some times: 0 unless it lies in the interval.
  uint64_t newRecord(const uint64_t &Longest) {
    return gain(Longest) ? Longest : 0;
  }

  void need(Id Named);
  template <typename Record>
  void needAll(const Record &Holder, format::Span Ids, unsigned Stride = 1);

  /// Writes the record if it has changed, or if IsNeeded.
  void offer(const format::RecordHeader &Header, bool IsNeeded);
  /// Writes it in any case, and notes what it names if it stays.
  void write(const format::RecordHeader &Header);
  void write(const format::EdgeRecord &Record);
  void write(const format::SharedEdgeRecord &Record);
  void write(const format::TargetRecord &Record);
  void write(const format::NodeRecord &Record);
  void write(const format::TimeRecord &Record);
  void write(const format::DurationsRecord &Record);
  void write(const format::LockWaitRecord &Record);
  void write(const format::OpenWaitRecord &Record);
  void write(const format::HeapRecord &Record);
  void write(const format::RegionCountsRecord &Record);
  void write(const Block &Own);
  void writeProcess(uint64_t NowUnixNs);
  void writeThread(const format::ThreadRecord &Record);
  void writeHistory();

  StringRef Bytes;
  const ProcessRecords &Records;
  BlockTable Blocks;
  Baseline &Before;
  CutFor Purpose;
  TimeSpan Span;
  RecordWriter Out;
  /// The record that is being written has changed, or is needed.
  bool Stays = false;

  enum class State : uint8_t { LeftOut, Needed, Written };
  struct Named {
    const format::RecordHeader *Header = nullptr;
    State Is = State::LeftOut;
  };
  std::vector<Named> ById;
  std::vector<Id> Needed;

  /// What running threads have not yet added to their owners, and to the
  /// records of the calls that they sleep in.
  IdMap<format::ThreadClocks> OpenEnds;
  IdMap<uint64_t> OpenWaits;
};

} // namespace

template <typename Record>
static const Record &as(const format::RecordHeader &Header) {
  return reinterpret_cast<const Record &>(Header);
}

/// For a record without an id, whatever its first field holds.
static Id idOf(const format::RecordHeader &Header) {
  using format::LockWaitRecord;
  if (Header.Kind == Tag::LockWait)
    return fieldOf(as<LockWaitRecord>(Header), &LockWaitRecord::Self)
        .value_or(0);
  return as<format::TextRecord>(Header).Self;
}

Cutter::Cutter(const Recording &File, Baseline &Before, CutFor Purpose)
    : Bytes(File.records()), Records(File.processes().front()),
      Blocks(Records, Bytes, /*DecodesDetails=*/false), Before(Before),
      Purpose(Purpose) {
  Before.Words.resize(
      std::max(Before.Words.size(), Bytes.size() / sizeof(uint64_t)));
  Span.FromNs = std::max(Before.EndNs, Records.Process->StartNs);
  Span.ToNs = std::max(lastKnownNs(Records), Span.FromNs);

  auto Index = [&](const auto &List) {
    for (const auto *Record : List) {
      Id Own = idOf(Record->Header);
      // No file has more ids than words.
      if (!Own || Own > Before.Words.size())
        continue;
      ById.resize(std::max<size_t>(ById.size(), Own + size_t{1}));
      ById[Own].Header = &Record->Header;
    }
  };
  Index(Records.Modules);
  Index(Records.Functions);
  Index(Records.Nodes);
  Index(Records.Texts);
  Index(Records.Layouts);
  Index(Records.CounterBlocks);
  Index(Records.FlatBlocks);
  Index(Records.Times);
  Index(Records.LibraryFunctions);
  Index(Records.Threads);
  Index(Records.LockWaits);

  for (const format::ThreadRecord *Record : Records.Threads) {
    if ((Record->Flags & format::ThreadEnded) ||
        !fieldOf(*Record, &format::ThreadRecord::Recent))
      continue;
    format::ThreadClocks Open = openEndOf(*Record, Span.ToNs);
    OpenEnds.set(Record->Owner, Open);
    OpenWaits.set(Record->WaitingIn,
                  std::min(lessOrZero(Span.ToNs, Record->WaitingSinceNs),
                           Open.BlockedNs));
  }
}

template <typename Number>
Number Cutter::gain(const Number &Place, Number Now) {
  size_t Offset = reinterpret_cast<const char *>(&Place) - Bytes.data();
  assert(Offset + sizeof Now <= Bytes.size() && "the counter is in the file");
  char *Sum = reinterpret_cast<char *>(Before.Words.data()) + Offset;
  Number Then;
  std::memcpy(&Then, Sum, sizeof Then);
  // An open call's time is a guess, and a copy may catch a count that is being
  // moved. What an interval has had too much, the next ones get less.
  if (Now <= Then)
    return 0;
  std::memcpy(Sum, &Now, sizeof Now);
  Stays = true;
  return Now - Then;
}

void Cutter::need(Id Named) {
  if (!Stays || Named >= ById.size() || !ById[Named].Header ||
      ById[Named].Is != State::LeftOut)
    return;
  ById[Named].Is = State::Needed;
  Needed.push_back(Named);
}

template <typename Record>
void Cutter::needAll(const Record &Holder, format::Span Ids, unsigned Stride) {
  for (size_t Index = 0; Stays && Index < Ids.Size / sizeof(Id);
       Index += Stride)
    need(idAt(Holder, Ids, Index));
}

void Cutter::write(const format::EdgeRecord &Record) {
  format::EdgeRecord &Copy = Out.copy(Record);
  Copy.Calls = gain(Record.Calls, Blocks.callsOf(Record));
  need(Record.Caller);
  need(Record.Callee);
  if (const format::SlotEdgeRecord *Grown = asSlotEdge(Record)) {
    auto &GrownCopy = reinterpret_cast<format::SlotEdgeRecord &>(Copy);
    GrownCopy.Flags &= ~uint32_t{format::SlotEdgeOwnsSlot};
    GrownCopy.HeldCalls = 0;
    need(Grown->Block);
    need(Grown->CalleeBlock);
  }
}

/// It becomes an ordinary edge, as the one with its count may move.
void Cutter::write(const format::SharedEdgeRecord &Record) {
  const format::EdgeRecord *Counter = counterOf(Records, Record);
  uint64_t Calls =
      Counter ? gain(Record.Distance, Blocks.callsOf(*Counter)) : 0;
  Out.add(Tag::Edge,
          format::EdgeRecord{{}, Record.Caller, Record.Callee, Calls});
  need(Record.Caller);
  need(Record.Callee);
}

void Cutter::write(const format::TargetRecord &Record) {
  format::TargetRecord &Copy = Out.copy(Record);
  const Block *From = Record.Counter ? Blocks.find(Record.Counters) : nullptr;
  Copy.Calls = gain(Record.Calls,
                    Record.Calls + (From ? From->counter(Record.Counter) : 0));
  Copy.Counter = 0;
  need(Record.Counters);
  need(Record.Function);
}

void Cutter::write(const format::NodeRecord &Record) {
  if (!fieldOf(Record, &format::NodeRecord::BeforeSamplesNs))
    return;
  const format::ThreadClocks *Found = OpenEnds.find(Record.Self);
  format::ThreadClocks Open = Found ? *Found : format::ThreadClocks{};
  format::NodeRecord &Copy = Out.copy(Record);
  Copy.TimedCalls = gain(Record.TimedCalls);
  Copy.RegionNs =
      gain(Record.RegionNs, Record.RegionNs + Open.RanNs + Open.BlockedNs);
  Copy.LongestNs = newRecord(Record.LongestNs);
  Copy.WaitNs = gain(Record.WaitNs, Record.WaitNs + Open.BlockedNs);
  Copy.BlockedNs = gain(Record.BlockedNs, Record.BlockedNs + Open.BlockedNs);
  Copy.BeforeSamplesNs = gain(Record.BeforeSamplesNs);
  for (Id Named :
       {Record.Thread, Record.Parent, Record.Function, Record.Origin})
    need(Named);
}

void Cutter::write(const format::TimeRecord &Record) {
  using format::TimeRecord;
  TimeRecord &Copy = Out.copy(Record);
  const uint64_t *OpenNs = OpenWaits.find(Record.Self);
  Copy.Samples = gain(Record.Samples);
  Copy.WaitNs = gain(Record.WaitNs, Record.WaitNs + (OpenNs ? *OpenNs : 0));
  for (auto Field :
       {&TimeRecord::UserNs, &TimeRecord::SystemNs, &TimeRecord::SquaresUs,
        &TimeRecord::BufferedNs, &TimeRecord::Faults, &TimeRecord::FaultNs})
    Copy.*Field = gain(Record.*Field);
  for (Id Named : {Record.Owner, Record.Node, Record.Layout, Record.Library})
    need(Named);
}

void Cutter::write(const format::DurationsRecord &Record) {
  for (auto [Copy, Calls] : zip(Out.copy(Record).Buckets, Record.Buckets))
    Copy = gain(Calls);
  need(Record.Function);
}

void Cutter::write(const format::LockWaitRecord &Record) {
  format::LockWaitRecord &Copy = Out.copy(Record);
  Copy.Waits = gain(Record.Waits);
  Copy.WaitNs = gain(Record.WaitNs);
  Copy.LongestNs = newRecord(Record.LongestNs);
  if (fieldOf(Record, &format::LockWaitRecord::LongestHoldNs))
    Copy.LongestHoldNs = newRecord(Record.LongestHoldNs);
  for (const format::CallPlace &Call : {Record.Waiter, Record.Holder}) {
    need(Call.Node);
    need(Call.Layout);
  }
}

void Cutter::write(const format::OpenWaitRecord &Record) {
  Out.copy(Record);
  Stays = Record.Awaited != 0;
  need(Record.Waiter.Node);
  need(Record.Waiter.Layout);
}

void Cutter::write(const format::HeapRecord &Record) {
  format::HeapRecord &Copy = Out.copy(Record);
  Copy.Allocations = gain(Record.Allocations);
  Copy.Bytes = gain(Record.Bytes);
  Copy.ShortLived = gain(Record.ShortLived);
  if (Purpose == CutFor::Viewing) {
    // A record that has not changed since the peak held its live bytes then.
    if (Record.Peak != Records.Process->HeapPeaks) {
      Copy.Peak = Records.Process->HeapPeaks;
      Copy.PeakBytes = Record.LiveBytes;
    }
    Copy.LiveBytes = gain(Record.LiveBytes);
  }
  Stays |= Record.LiveBytes || Record.PeakBytes;
  need(Record.Node);
  need(Record.Thread);
  need(fieldOf(Record, &format::HeapRecord::Layout).value_or(0));
}

void Cutter::write(const format::RegionCountsRecord &Record) {
  auto *Gained = reinterpret_cast<uint64_t *>(&Out.copy(Record) + 1);
  for (const uint64_t &Count : countsOf(Record))
    *Gained++ = gain(Count);
  need(Record.Counters);
  need(Record.Region);
}

/// Its memory goes into a Pending record of its own. The slots stay 0, as the
/// edges have their counts.
void Cutter::write(const Block &Own) {
  const format::LayoutRecord &Layout = *Own.Layout->Record;
  const auto *End = reinterpret_cast<const uint64_t *>(Own.Header);
  SmallVector<uint64_t, 64> Memory(Layout.CounterCount);
  for (uint32_t Index = 0; Index < Layout.CounterCount; ++Index)
    Memory[Layout.CounterCount - 1 - Index] =
        gain(*(End - 1 - Index), Own.counter(Index));
  if (!Stays)
    return;
  size_t Above = Own.Flat ? 0
                          : sizeof(format::BlockHeader) +
                                Layout.SlotCount * sizeof(format::Slot);
  Memory.resize(Memory.size() + Above / sizeof(uint64_t));
  Out.add(Tag::Pending, format::RecordHeader{},
          {reinterpret_cast<const char *>(Memory.data()),
           Memory.size() * sizeof(uint64_t)});
  need(Layout.Self);
  if (Own.Flat) {
    format::CountersRecord Copy = *Own.Flat;
    Copy.Distance = 0;
    Copy.Excluded = {};
    Out.add(Tag::Counters, Copy);
    need(Copy.Thread);
  } else {
    Out.copy(*Own.Record).Distance = -static_cast<int64_t>(Above);
    needAll(*Own.Record, Own.Record->Nodes);
  }
}

// There is no default, so that no new kind of record can be forgotten.
void Cutter::write(const format::RecordHeader &Header) {
  switch (Header.Kind) {
  case Tag::Edge:
    return write(as<format::EdgeRecord>(Header));
  case Tag::SharedEdge:
    return write(as<format::SharedEdgeRecord>(Header));
  case Tag::Target:
    return write(as<format::TargetRecord>(Header));
  case Tag::Node:
    return write(as<format::NodeRecord>(Header));
  case Tag::Time:
    return write(as<format::TimeRecord>(Header));
  case Tag::Durations:
    return write(as<format::DurationsRecord>(Header));
  case Tag::LockWait:
    return write(as<format::LockWaitRecord>(Header));
  case Tag::OpenWait:
    return write(as<format::OpenWaitRecord>(Header));
  case Tag::Heap:
    return write(as<format::HeapRecord>(Header));
  case Tag::Region: {
    const auto &Record = as<format::RegionRecord>(Header);
    Out.copy(Record).Items = gain(Record.Items);
    return need(Record.Function);
  }
  case Tag::RegionCounts:
    return write(as<format::RegionCountsRecord>(Header));
  case Tag::RegionTarget: {
    const auto &Record = as<format::RegionTargetRecord>(Header);
    Out.copy(Record).Calls = gain(Record.Calls);
    return;
  }
  case Tag::Block:
  case Tag::Counters:
    if (const Block *Own = Blocks.find(as<format::BlockRecord>(Header).Self))
      write(*Own);
    return;

  // These have no counters.
  case Tag::Layout: {
    const auto &Record = as<format::LayoutRecord>(Header);
    Out.copy(Header);
    needAll(Record, Record.Texts);
    needAll(Record, Record.Scopes, /*Stride=*/2);
    return;
  }
  case Tag::Fact:
  case Tag::Module:
  case Tag::AwaitedLock:
    Stays = true;
    [[fallthrough]];
  case Tag::Function:
  case Tag::Text:
  case Tag::LibraryFunction:
    Out.copy(Header);
    return;

  // These have functions of their own.
  case Tag::Process:
  case Tag::Thread:
  case Tag::History:
  case Tag::SlowInstance:
  // No process that keeps a history writes these.
  case Tag::Pending:
  case Tag::Share:
  case Tag::TraceBlock:
  case Tag::Address:
  case Tag::Figure:
  case Tag::Site:
  case Tag::SiteCount:
    return;
  }
}

void Cutter::offer(const format::RecordHeader &Header, bool IsNeeded) {
  size_t Start = Out.size();
  Stays = IsNeeded;
  write(Header);
  if (!Stays)
    Out.truncate(Start);
}

void Cutter::writeProcess(uint64_t NowUnixNs) {
  const format::ProcessRecord &Whole = *Records.Process;
  format::ProcessRecord &Copy = Out.copy(Whole);
  Copy.WholeStartUnixNs = Whole.StartUnixNs;
  Copy.StartNs = Span.FromNs;
  Copy.EndNs = Span.ToNs;
  if (Before.EndUnixNs)
    Copy.StartUnixNs = Before.EndUnixNs;
  // The threads have the processor time.
  Copy.CpuNs = Copy.SystemNs = Copy.StoppedAtNs = Copy.FileNameHash = 0;
  Copy.PausedNs = gain(Whole.PausedNs);
  Copy.Flags &= ~uint32_t{format::ProcessHasSystemTime};
  Copy.Flags |= format::ProcessIsInterval;
  Before.EndNs = Span.ToNs;
  Before.EndUnixNs = NowUnixNs;
}

void Cutter::writeThread(const format::ThreadRecord &Record) {
  using format::ThreadRecord;
  if (!fieldOf(Record, &ThreadRecord::Recent))
    return;
  Stays = !(Record.Flags & format::ThreadEnded) ||
          (Record.Self < ById.size() && ById[Record.Self].Is != State::LeftOut);
  ThreadRecord Copy = Record;
  for (auto Field : {&ThreadRecord::CpuNs, &ThreadRecord::OverheadNs,
                     &ThreadRecord::StartCpuNs, &ThreadRecord::IdleNs,
                     &ThreadRecord::RunnableNs})
    Copy.*Field = gain(Record.*Field);
  Copy.Count = std::max(gain(Record.Count), 1U);
  // It is the history's last stretch that now holds the open end.
  if (!(Record.Flags & format::ThreadEnded)) {
    format::ThreadClocks Open = openEndOf(Record, Span.ToNs);
    Copy.Recent.RanNs += Open.RanNs;
    Copy.Recent.BlockedNs += Open.BlockedNs;
    Copy.AccountedNs = Span.ToNs;
  }
  if (Stays)
    Out.add(Tag::Thread, Copy);
}

void Cutter::writeHistory() {
  for (const format::HistoryRecord *Record :
       historyAfter(Records, Span.FromNs)) {
    Stays = false;
    forEachEntry(*Record, [&](const HistoryEntry &Entry) {
      if (!Span.holds(Entry.AtNs))
        return;
      Stays = true;
      if (Entry.isOfTime() || Entry.Kind == format::HistoryKind::LockWait)
        need(Entry.record());
      for (Id Function : Entry.Path)
        need(Function);
    });
    need(Record->Thread);
    if (Stays)
      Out.add(Tag::History, *Record,
              StringRef(reinterpret_cast<const char *>(Record + 1),
                        Record->Header.Size - sizeof *Record)
                  .take_front(Record->Used));
  }
  Stays = true;
  for (const format::SlowInstanceRecord *Record : instancesIn(Records, Span)) {
    Out.copy(*Record);
    need(Record->Node);
    for (const format::InstancePart &Part : partsOf(*Record))
      need(Part.Record);
  }
  for (const format::ThreadRecord *Record : Records.Threads) {
    if (fieldOf(*Record, &format::ThreadRecord::Recent)) {
      need(Record->WaitingIn);
      need(Record->Flags & format::ThreadEnded ? 0 : Record->Origin);
    }
  }
}

std::string Cutter::cut(uint64_t NowUnixNs) {
  writeProcess(NowUnixNs);
  for (const char *At = Bytes.begin(); At < Bytes.end();) {
    const auto &Header = *reinterpret_cast<const format::RecordHeader *>(At);
    At += std::max(Header.Size, format::RecordAlignment);
    // Without counters, such a record stays only if another one needs it.
    if (is_contained({Tag::Pending, Tag::Function, Tag::Text, Tag::Layout},
                     Header.Kind))
      continue;
    size_t Start = Out.size();
    offer(Header, /*IsNeeded=*/false);
    if (Out.size() == Start)
      continue;
    if (Id Own = idOf(Header); Own < ById.size() && ById[Own].Header == &Header)
      ById[Own].Is = State::Written;
  }
  writeHistory();
  Stays = true;
  if (Purpose == CutFor::Viewing)
    for (const format::FunctionRecord *Record : Records.Functions)
      need(Record->Self);
  while (!Needed.empty()) {
    Named &Next = ById[Needed.back()];
    Needed.pop_back();
    if (std::exchange(Next.Is, State::Written) != State::Written)
      offer(*Next.Header, /*IsNeeded=*/true);
  }
  for (const format::ThreadRecord *Record : Records.Threads)
    writeThread(*Record);
  return Out.finish();
}

std::string cutInterval(const Recording &File, Baseline &Before,
                        uint64_t NowUnixNs, CutFor Purpose) {
  assert(File.processes().size() == 1 &&
         hasHistory(*File.processes().front().Process) &&
         "a process writes only itself");
  return Cutter(File, Before, Purpose).cut(NowUnixNs);
}

} // namespace ppprofiler
