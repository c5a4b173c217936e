#include "format/NodeRecords.h"

#include "format/BlockCounts.h"
#include "format/Summaries.h"
#include "format/UnsampledTime.h"
#include <algorithm>
#include <cmath>

using namespace llvm;

namespace ppprofiler {
namespace {

/// The wall time during which a node was the innermost exactly timed one, and
/// the sums of the attribution records that claim a part of it.
struct TimedInterval {
  uint64_t Ns = 0;
  uint64_t WaitNs = 0;
  uint64_t SampledNs = 0;
  uint64_t Samples = 0;

  uint64_t waitBudgetNs() const { return std::min(WaitNs, Ns); }

  /// Samples see only CPU time. They are stretched no further than chance
  /// explains, or waiting that nobody saw would be spread over busy functions.
  uint64_t sampleBudgetNs() const {
    uint64_t AvailableNs = Ns - waitBudgetNs();
    double Stretch = 1 + 3 / std::sqrt(std::max(double(Samples), 1.0));
    double StretchedNs = double(SampledNs) * Stretch;
    return StretchedNs < double(AvailableNs) ? uint64_t(StretchedNs)
                                             : AvailableNs;
  }
};

class NodeReader {
public:
  NodeReader(const ProcessRecords &Records, const BlockTable &Blocks,
             Process &Owner, MutableArrayRef<Thread> Threads)
      : Records(Records), Blocks(Blocks), Owner(Owner), Threads(Threads),
        Places{Threads, {}} {}

  void placeNodes(const FunctionLabels &Labels);
  void countCalls();
  void chargeIntervals(uint64_t EndNs);
  void divideIntervals();
  void divideUnsampledTime();
  void addOverhead();

  const NodePlaces &places() const { return Places; }
  ArrayRef<LibraryTime> libraryTimes() const { return LibraryTimes; }

private:
  using Place = NodePlace;

  CallNode &at(Place Where) { return Places.at(Where); }
  uint64_t &figure(Metric Which, Place Where) {
    return Places.figure(Which, Where);
  }
  void addEdge(format::Id Caller, format::Id Callee, uint64_t Calls);
  const format::EdgeRecord *counterOf(const format::SharedEdgeRecord &Edge);

  const ProcessRecords &Records;
  const BlockTable &Blocks;
  Process &Owner;
  MutableArrayRef<Thread> Threads;
  NodePlaces Places;
  std::vector<LibraryTime> LibraryTimes;
  DenseMap<CallNode *, TimedInterval> Intervals;
  uint64_t UntimedCalls = 0;
  uint64_t SampledOverheadNs = 0;
};

} // namespace

void NodeReader::placeNodes(const FunctionLabels &Labels) {
  IdMap<uint32_t> ThreadIndex;
  for (uint32_t Index = 0; Index < Threads.size(); ++Index)
    ThreadIndex.set(Records.Threads[Index]->Self, Index);
  std::vector<const format::NodeRecord *> Nodes = Records.Nodes;
  auto ById = [](const auto *A, const auto *B) { return A->Self < B->Self; };
  if (!is_sorted(Nodes, ById))
    std::sort(Nodes.begin(), Nodes.end(), ById);

  Places.ById.reserve(Nodes.size());
  for (const format::NodeRecord *Record : Nodes) {
    const uint32_t *Index = ThreadIndex.find(Record->Thread);
    const Place *Parent = Places.find(Record->Parent);
    const Label *Callee = Record->Flags & format::NodeOverflow
                              ? &Labels.Unknown
                              : Labels.ById.find(Record->Function);
    if (!Index || !Callee ||
        (Record->Parent && (!Parent || Parent->Thread != *Index))) {
      ++Owner.OrphanRecords;
      continue;
    }
    NodeId Node =
        Threads[*Index].Tree.add(Parent ? Parent->Node : RootNode, *Callee);
    Places.ById.set(Record->Self, {*Index, Node});
  }
}

void NodeReader::addEdge(format::Id Caller, format::Id Callee, uint64_t Calls) {
  const Place *To = Places.find(Callee);
  if (!To) {
    Owner.OrphanRecords += Callee && Calls;
    return;
  }
  CallNode &Node = at(*To);
  figure(Metric::Calls, *To) += Calls;
  const Place *From = Places.find(Caller);
  NodeId Source = Caller ? Node.Parent : RootNode;
  if (From && From->Thread == To->Thread)
    Source = From->Node;
  if (Calls && Source != Node.Parent)
    Threads[To->Thread].Tree.CrossCalls.push_back({Source, To->Node, Calls});
}

const format::EdgeRecord *
NodeReader::counterOf(const format::SharedEdgeRecord &Edge) {
  auto AddressOf = [](const void *Record) {
    return reinterpret_cast<uintptr_t>(Record);
  };
  uintptr_t Wanted = AddressOf(&Edge) - Edge.Distance;
  auto Found = partition_point(Records.Edges, [&](const auto *Candidate) {
    return AddressOf(Candidate) < Wanted;
  });
  return Found != Records.Edges.end() && AddressOf(*Found) == Wanted ? *Found
                                                                     : nullptr;
}

void NodeReader::countCalls() {
  for (const format::EdgeRecord *Edge : Records.Edges)
    addEdge(Edge->Caller, Edge->Callee, Blocks.callsOf(*Edge));
  for (const format::SharedEdgeRecord *Edge : Records.SharedEdges) {
    if (const format::EdgeRecord *Counter = counterOf(*Edge))
      addEdge(Edge->Caller, Edge->Callee, Blocks.callsOf(*Counter));
    else
      ++Owner.OrphanRecords;
  }
}

/// Leaves each timed interval whole in the self time of its node.
void NodeReader::chargeIntervals(uint64_t EndNs) {
  for (const format::ThreadRecord *Record : Records.Threads)
    if (const Place *Where = Places.find(Record->Owner);
        Where && !(Record->Flags & format::ThreadEnded))
      figure(Metric::Time, *Where) += lessOrZero(EndNs, Record->AccountedNs);

  for (const format::NodeRecord *Record : Records.Nodes) {
    const Place *Where = Places.find(Record->Self);
    if (!Where)
      continue;
    CallNode &Node = at(*Where);
    figure(Metric::Time, *Where) += Record->RegionNs;
    Node.LongestNs = Record->LongestNs;
    uint64_t Calls = figure(Metric::Calls, *Where);
    if (Calls <= Record->TimedCalls)
      continue;
    UntimedCalls += Calls - Record->TimedCalls;
    Node.SelfSampled.insert(Metric::Time);
    Node.TotalSampled.insert(Metric::Time);
    // The parent's time is what is left of its own after this estimate.
    if (Node.Parent != RootNode)
      at({Where->Thread, Node.Parent}).SelfSampled.insert(Metric::Time);
  }
}

void NodeReader::divideIntervals() {
  for (const format::ShareRecord *Seen : Records.Attributions) {
    const Place *Where = Places.find(Seen->Owner);
    if (!Where)
      continue;
    TimedInterval &Whole = Intervals[&at(*Where)];
    Whole.Ns = figure(Metric::Time, *Where);
    Whole.WaitNs += Seen->WaitNs;
    Whole.SampledNs += Seen->SampledNs;
    Whole.Samples += Seen->Samples;
  }

  for (const format::ShareRecord *Seen : Records.Attributions) {
    const Place *From = Places.find(Seen->Owner);
    const Place *To = Places.find(Seen->Node);
    if (!From || (Seen->Node && !To))
      continue;
    const TimedInterval &Whole = Intervals[&at(*From)];
    uint64_t SampledNs =
        shareOf(Whole.sampleBudgetNs(), Seen->SampledNs, Whole.SampledNs);
    uint64_t WaitNs = shareOf(Whole.waitBudgetNs(), Seen->WaitNs, Whole.WaitNs);
    uint64_t Ns = std::min(figure(Metric::Time, *From), SampledNs + WaitNs);
    figure(Metric::Time, *From) -= Ns;
    (To ? figure(Metric::Time, *To) : SampledOverheadNs) += Ns;
    if (Seen->Header.Size >= sizeof(format::LibraryShareRecord)) {
      const auto *Call =
          reinterpret_cast<const format::LibraryShareRecord *>(Seen);
      LibraryTimes.push_back({Call->Block, Call->Slot, Ns});
    }
    for (const Place *Changed : {From, To})
      if (Changed && SampledNs)
        at(*Changed).SelfSampled.insert(Metric::Time);
  }
}

void NodeReader::divideUnsampledTime() {
  std::vector<std::vector<IntervalEvidence>> Evidence(Threads.size());
  for (uint32_t Index = 0; Index < Threads.size(); ++Index)
    if (Records.Threads[Index]->TickNs)
      Evidence[Index].resize(Threads[Index].Tree.size());
  for (const format::NodeRecord *Record : Records.Nodes) {
    const Place *Where = Places.find(Record->Self);
    if (!Where || Evidence[Where->Thread].empty())
      continue;
    TimedInterval Whole = Intervals.lookup(&at(*Where));
    Evidence[Where->Thread][Where->Node] = {
        Record->TimedCalls, std::max(Record->RegionNs, Whole.Ns),
        Whole.sampleBudgetNs(), Whole.waitBudgetNs()};
  }
  for (uint32_t Index = 0; Index < Threads.size(); ++Index)
    if (const format::ThreadRecord &Record = *Records.Threads[Index];
        Record.TickNs)
      ppprofiler::divideUnsampledTime(Threads[Index].Tree, Evidence[Index],
                                      uint64_t{Record.TickNs} * Record.Count);
}

void NodeReader::addOverhead() {
  // Samples and the calibrated cost are two estimates of the same probes.
  Owner.OverheadNs += std::max(SampledOverheadNs,
                               UntimedCalls * Records.Process->ProbePs / 1000);
}

void readNodeRecords(const Recording &File, const ProcessRecords &Records,
                     const FunctionLabels &Labels, SiteCatalog &Sites,
                     uint64_t EndNs, Process &Owner,
                     MutableArrayRef<Thread> Threads) {
  BlockTable Blocks(Records, File.records());
  NodeReader Reader(Records, Blocks, Owner, Threads);
  Reader.placeNodes(Labels);
  Reader.countCalls();
  Reader.chargeIntervals(EndNs);
  Reader.divideIntervals();
  Reader.divideUnsampledTime();
  Reader.addOverhead();
  readBlockCounts(Records, Blocks, Labels, Reader.places(),
                  Reader.libraryTimes(), Sites, Owner);
  readSummaries(Records, Labels, Reader.places(), Sites, Owner);
}

} // namespace ppprofiler
