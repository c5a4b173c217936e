#include "format/TimeEvidence.h"

#include "llvm/Support/MathExtras.h"

using namespace llvm;

namespace ppprofiler {
namespace {

class EvidenceReader {
public:
  EvidenceReader(const ProcessInput &In, const BlockTable &Blocks,
                 const NodePlaces &Places)
      : In(In), Records(In.Records), Blocks(Blocks), Places(Places),
        Libraries(In), Result(In.Threads.size()) {}

  std::vector<ThreadEvidence> read(uint64_t EndNs);

private:
  void readNodes();
  /// Null for a node that is not there. Adding an interval moves the others.
  OwnedInterval *intervalOf(format::Id Owner);
  /// A Node of 0 is the profiler. Null if a node is not there.
  Sighting *addSighting(format::Id Owner, format::Id Node);
  Sighting *addTime(const format::TimeRecord &Record);
  void addShare(const format::ShareRecord &Record);
  void addOpenEnd(const format::ThreadRecord &Record, uint64_t EndNs);
  void addOpenWait(const format::TimeRecord &Record, uint64_t Ns);

  const ProcessInput &In;
  const ProcessRecords &Records;
  const BlockTable &Blocks;
  const NodePlaces &Places;
  LibraryTable Libraries;
  bool HasWaits = hasFlag(*Records.Process, format::ProcessHasWaits);
  /// Each thread has one from format 3 on, but an interval may leave it out.
  bool HasOutsideNodes = In.Owner.IsInterval;
  std::vector<ThreadEvidence> Result;
  /// For each thread and node, the index of its interval plus one, or 0.
  std::vector<std::vector<uint32_t>> Indices{In.Threads.size()};
};

} // namespace

/// The field came with format 3.
static std::optional<format::SampleSource>
sourceOf(const format::ThreadRecord &Record) {
  return fieldOf(Record, &format::ThreadRecord::Source);
}

OwnedInterval *EvidenceReader::intervalOf(format::Id Owner) {
  const NodePlace *Where = Places.findOrRoot(Owner);
  if (!Where)
    return nullptr;
  std::vector<OwnedInterval> &Intervals = Result[Where->Thread].Intervals;
  Indices[Where->Thread].resize(Places.treeOf(*Where).size());
  uint32_t &Index = Indices[Where->Thread][Where->Node];
  if (!Index) {
    Intervals.push_back({Where->Node});
    Index = Intervals.size();
  }
  return &Intervals[Index - 1];
}

void EvidenceReader::readNodes() {
  using format::NodeRecord;
  for (const NodeRecord *Record : Records.Nodes) {
    In.File.noteRead(Record->Header.Size);
    const NodePlace *Where = Places.findOrRoot(Record->Self);
    if (!Where)
      continue;
    HasOutsideNodes |= (Record->Flags & format::NodeOutside) != 0;
    std::vector<uint64_t> &TimedCalls = Result[Where->Thread].TimedCalls;
    TimedCalls.resize(std::max<size_t>(TimedCalls.size(), Where->Node + 1));
    TimedCalls[Where->Node] = Record->TimedCalls;
    if (Where->Node != RootNode)
      Places.at(*Where).LongestNs = Record->LongestNs;
    if (!Record->RegionNs)
      continue;
    OwnedInterval &Own = *intervalOf(Record->Self);
    Own.Ns += Record->RegionNs;
    Own.IdleNs += fieldOf(*Record, &NodeRecord::WaitNs).value_or(0);
    Own.BlockedNs += fieldOf(*Record, &NodeRecord::BlockedNs).value_or(0);
    Own.BeforeSamplesNs +=
        fieldOf(*Record, &NodeRecord::BeforeSamplesNs).value_or(0);
  }
}

Sighting *EvidenceReader::addSighting(format::Id Owner, format::Id Node) {
  const NodePlace *From = Places.findOrRoot(Owner);
  const NodePlace *To = Places.findOrRoot(Node);
  if (!From || (Node && (!To || To->Thread != From->Thread)))
    return nullptr;
  Sighting &New = intervalOf(Owner)->Seen.emplace_back();
  New.At.Node = To ? To->Node : RootNode;
  New.At.IsInProfiler = !Node;
  return &New;
}

/// Leaves the figures 0.
Sighting *EvidenceReader::addTime(const format::TimeRecord &Record) {
  Sighting *New = addSighting(
      Record.Owner, Record.Flags & format::TimeInProfiler ? 0 : Record.Node);
  if (New)
    New->At = positionOf(Record, Blocks, Places, Libraries);
  return New;
}

Position positionOf(const format::TimeRecord &Record, const BlockTable &Blocks,
                    const NodePlaces &Places, const LibraryTable &Libraries) {
  Position At;
  At.Record = Record.Self;
  At.IsInProfiler = (Record.Flags & format::TimeInProfiler) || !Record.Node;
  if (const NodePlace *Where = Places.find(Record.Node);
      Where && !At.IsInProfiler)
    At.Node = Where->Node;
  if (const CodeLayout *Layout = Blocks.findLayout(Record.Layout)) {
    At.Code = &Layout->Details;
    At.Place = Record.Place;
  }
  At.IsInCall = Record.Flags & format::TimeInCall;
  At.Library = Libraries.find(Record.Library);
  return At;
}

void EvidenceReader::addShare(const format::ShareRecord &Record) {
  Sighting *New = addSighting(Record.Owner, Record.Node);
  if (!New)
    return;
  New->Samples = Record.Samples;
  New->UserNs = Record.SampledNs;
  New->WaitNs = Record.WaitNs;
  double Us = double(Record.SampledNs) / 1000;
  New->SquaresUs = wholePartOf(Us * Us / std::max(double(Record.Samples), 1.0));
  if (Record.Header.Size < sizeof(format::LibraryShareRecord))
    return;
  const auto &InCall =
      reinterpret_cast<const format::LibraryShareRecord &>(Record);
  const Block *From = Blocks.find(InCall.Block);
  if (!From)
    return;
  const CodeDetails &Code = From->Layout->Details;
  for (auto [Index, Call] : enumerate(Code.Calls)) {
    if (From->Flat ? Index != InCall.Slot
                   : InCall.Slot - Call.Slot >= Call.Slots)
      continue;
    New->At.IsInCall = true;
    New->At.Code = &Code;
    New->At.Place = Index + 1;
    break;
  }
}

uint64_t lastKnownNs(const ProcessRecords &Records) {
  uint64_t EndNs = Records.Process->EndNs;
  if (!EndNs)
    for (const format::ThreadRecord *Running : Records.Threads)
      EndNs = std::max(EndNs, Running->AccountedNs);
  return EndNs;
}

format::ThreadClocks openEndOf(const format::ThreadRecord &Record,
                               uint64_t EndNs) {
  if (Record.Flags & format::ThreadEnded)
    return {};
  uint64_t Ns = lessOrZero(EndNs, Record.AccountedNs);
  if (!hasUsage(Record))
    return {Ns, 0, 0};
  // A thread that ran meanwhile has had samples, which keep its CpuNs fresh.
  auto Unaccounted = static_cast<int64_t>(
      EndNs - Record.CpuNs + Record.IdleOffsetNs - Record.AccountedIdleNs);
  uint64_t IdleNs = std::min<uint64_t>(std::max<int64_t>(Unaccounted, 0), Ns);
  return {Ns - IdleNs, IdleNs, 0};
}

void EvidenceReader::addOpenEnd(const format::ThreadRecord &Record,
                                uint64_t EndNs) {
  OwnedInterval *Own = intervalOf(Record.Owner);
  if (!Own)
    return;
  format::ThreadClocks Open = openEndOf(Record, EndNs);
  Own->Ns += Open.RanNs + Open.BlockedNs;
  Own->IdleNs += Open.BlockedNs;
  Own->BlockedNs += Open.BlockedNs;
}

/// A call that has lasted for Ns has not yet added its sleep to its record.
void EvidenceReader::addOpenWait(const format::TimeRecord &Record,
                                 uint64_t Ns) {
  Sighting *New = addTime(Record);
  if (!New)
    return;
  const OwnedInterval &Own = *intervalOf(Record.Owner);
  uint64_t UnplacedNs = HasWaits ? Own.BlockedNs : Own.Ns;
  for (const Sighting &Other : Own.Seen)
    UnplacedNs = lessOrZero(UnplacedNs, Other.WaitNs);
  New->WaitNs = std::min(Ns, UnplacedNs);
}

static uint64_t waitsOf(const OwnedInterval &Own) {
  uint64_t Ns = 0;
  for (const Sighting &One : Own.Seen)
    Ns = SaturatingAdd(Ns, One.WaitNs);
  return Ns;
}

/// Before format 3, a wait was all the wall time of a call that may block, and
/// only a whole thread's idle time was divided into asleep and runnable.
static void convertOldWaits(ThreadEvidence &Old) {
  uint64_t ElsewhereNs = 0;
  for (OwnedInterval &Own : Old.Intervals) {
    uint64_t InCallsNs = waitsOf(Own);
    Own.BlockedNs = std::min(InCallsNs, Own.IdleNs);
    ElsewhereNs += Own.IdleNs - Own.BlockedNs;
    for (Sighting &One : Own.Seen) {
      uint64_t AsleepNs = shareOf(Own.BlockedNs, One.WaitNs, InCallsNs);
      One.SystemNs = lessOrZero(One.WaitNs, AsleepNs);
      One.WaitNs = AsleepNs;
    }
  }
  for (OwnedInterval &Own : Old.Intervals)
    Own.BlockedNs += shareOf(lessOrZero(ElsewhereNs, Old.RunnableNs),
                             Own.IdleNs - Own.BlockedNs, ElsewhereNs);
}

/// In format 2, flat code had intervals only up to its thread's last sample.
static void addOldTail(const format::ThreadRecord &Record, const CallTree &Tree,
                       ThreadEvidence &Old) {
  for (NodeId Node = 1; Node < Tree.size(); ++Node)
    if (Tree.calls(Node) && !Tree.Nodes[Node].hasEstimatedCounts())
      return;
  if (!hasUsage(Record))
    return;
  uint64_t SeenNs = Record.StartCpuNs + Record.OverheadNs;
  for (const OwnedInterval &Own : Old.Intervals)
    SeenNs += Own.Ns - Own.IdleNs;
  Old.Intervals.push_back(
      {RootNode, std::min(lessOrZero(Record.CpuNs, SeenNs),
                          uint64_t{2} * Record.TickNs * Record.Count)});
}

std::vector<ThreadEvidence> EvidenceReader::read(uint64_t EndNs) {
  readNodes();
  // A summary's time is already divided, and its figures have the waiting.
  if (In.Owner.IsSummary) {
    for (ThreadEvidence &Evidence : Result)
      for (OwnedInterval &Own : Evidence.Intervals)
        Own = {Own.Owner, Own.Ns};
    return std::move(Result);
  }
  for (const format::ShareRecord *Record : Records.Attributions)
    addShare(*Record);
  IdMap<const format::TimeRecord *> TimesById;
  for (const format::TimeRecord *Record : Records.Times) {
    TimesById.set(Record->Self, Record);
    if (Sighting *New = addTime(*Record))
      *New = {New->At,
              Record->Samples,
              Record->UserNs,
              Record->SystemNs,
              Record->WaitNs,
              Record->SquaresUs,
              Record->BufferedNs,
              Record->Faults,
              Record->FaultNs};
  }
  for (const format::ThreadRecord *Record : Records.Threads) {
    // An interval's records have these already.
    if ((Record->Flags & format::ThreadEnded) || In.Owner.IsInterval)
      continue;
    addOpenEnd(*Record, EndNs);
    if (auto SinceNs = fieldOf(*Record, &format::ThreadRecord::WaitingSinceNs))
      if (const auto *Call = TimesById.find(Record->WaitingIn))
        addOpenWait(**Call, lessOrZero(EndNs, *SinceNs));
  }

  for (auto [Record, Running, Evidence] :
       zip_equal(Records.Threads, In.Threads, Result)) {
    for (OwnedInterval &Own : Evidence.Intervals) {
      if (!HasWaits)
        Own.IdleNs = Own.BlockedNs = waitsOf(Own);
      Own.IdleNs = std::min(Own.IdleNs, Own.Ns);
      Own.BlockedNs = std::min(Own.BlockedNs, Own.IdleNs);
      Own.BeforeSamplesNs = std::min(Own.BeforeSamplesNs, Own.Ns - Own.IdleNs);
    }
    Evidence.Source = sourceOf(*Record).value_or(format::SampleSource::None);
    Evidence.RunnableNs = hasUsage(*Record) ? Record->RunnableNs : 0;
    if (HasOutsideNodes)
      continue;
    convertOldWaits(Evidence);
    addOldTail(*Record, Running.Tree, Evidence);
  }
  return std::move(Result);
}

std::vector<ThreadEvidence> readTimeEvidence(const ProcessInput &In,
                                             const BlockTable &Blocks,
                                             const NodePlaces &Places,
                                             uint64_t EndNs) {
  return EvidenceReader(In, Blocks, Places).read(EndNs);
}

uint64_t samplesOf(const ProcessRecords &Records) {
  uint64_t Samples = 0;
  for (const format::TimeRecord *Record : Records.Times)
    Samples += Record->Samples;
  // The shares of a summary only mark its estimates.
  if (Records.Figures.empty())
    for (const format::ShareRecord *Record : Records.Attributions)
      Samples += Record->Samples;
  return Samples;
}

format::SampleSource samplerOf(const ProcessRecords &Records) {
  using format::SampleSource;
  SampleSource Least = SampleSource::None;
  for (const format::ThreadRecord *Record : Records.Threads)
    Least = std::max(Least, sourceOf(*Record).value_or(SampleSource::None));
  if (Least != SampleSource::None || !samplesOf(Records))
    return Least;
  // Earlier formats do not say, and only Windows lacked links between threads.
  return hasFlag(*Records.Process, format::ProcessLacksThreadLinks)
             ? SampleSource::Suspension
             : SampleSource::Timer;
}

LibraryTable::LibraryTable(const ProcessInput &In) {
  for (auto [Record, Loaded] : zip_equal(In.Records.Modules, In.Owner.Modules))
    Modules.set(Record->Self, &Loaded);
  for (const auto *Record : In.Records.LibraryFunctions)
    Functions.set(Record->Self, Record);
}

const format::LibraryFunctionRecord *LibraryTable::find(format::Id Id) const {
  const auto *Found = Functions.find(Id);
  return Found ? *Found : nullptr;
}

LibraryFunction
LibraryTable::describe(const format::LibraryFunctionRecord &Record) const {
  const Module *const *Home = Modules.find(Record.Module);
  return {Home ? (*Home)->Path : "", Home ? (*Home)->BuildId : "",
          spanText(Record, Record.Symbol).str(), Record.Address};
}

} // namespace ppprofiler
