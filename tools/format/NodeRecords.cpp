#include "format/NodeRecords.h"

#include "format/BlockCounts.h"
#include "format/FlatCounts.h"
#include "format/HeapRecords.h"
#include "format/InStep.h"
#include "format/LockRecords.h"
#include "format/Stitching.h"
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
  /// The part of Ns on no core.
  uint64_t IdleNs = 0;

  uint64_t waitBudgetNs() const { return std::min(WaitNs, Ns); }

  /// Time on no core goes to the waits first. Then it goes to the time that
  /// nobody saw, and last to the samples, which a busy machine spaces out.
  uint64_t idlePartOf(uint64_t Sampled, uint64_t Waited) const {
    uint64_t InWaits = std::min(IdleNs, waitBudgetNs());
    uint64_t InSamples = lessOrZero(IdleNs - InWaits,
                                    lessOrZero(Ns - waitBudgetNs(), SampledNs));
    return shareOf(InWaits, Waited, waitBudgetNs()) +
           shareOf(InSamples, Sampled, sampleBudgetNs());
  }

  /// Samples see only CPU time. They are stretched no further than chance
  /// explains, or waiting that nobody saw would be spread over busy functions.
  uint64_t sampleBudgetNs() const {
    uint64_t AvailableNs = Ns - waitBudgetNs();
    double Stretch = 1 + 3 / std::sqrt(std::max(double(Samples), 1.0));
    return wholePartOf(double(SampledNs) * Stretch, AvailableNs);
  }
};

class NodeReader {
public:
  NodeReader(const ProcessInput &In, const BlockTable &Blocks)
      : File(In.File), Records(In.Records), Blocks(Blocks), Owner(In.Owner),
        Threads(In.Threads), Places{Threads, {}},
        HasWaits(hasFlag(*Records.Process, format::ProcessHasWaits)) {}

  void placeNodes(const FunctionLabels &Labels);
  void countCalls();
  void chargeIntervals(uint64_t EndNs);
  void divideIntervals();
  void divideUnsampledTime();
  void mendSamplesInStep();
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

  const Recording &File;
  const ProcessRecords &Records;
  const BlockTable &Blocks;
  Process &Owner;
  MutableArrayRef<Thread> Threads;
  NodePlaces Places;
  bool HasWaits;
  /// By thread and node; empty for a thread that took no samples.
  std::vector<std::vector<IntervalEvidence>> Evidence;
  std::vector<LibraryTime> LibraryTimes;
  DenseMap<CallNode *, TimedInterval> Intervals;
  uint64_t UntimedCalls = 0;
  uint64_t SampledOverheadNs = 0;
};

} // namespace

void NodeReader::placeNodes(const FunctionLabels &Labels) {
  IdMap<uint32_t> &ThreadIndex = Places.ThreadById;
  for (uint32_t Index = 0; Index < Threads.size(); ++Index)
    ThreadIndex.set(Records.Threads[Index]->Self, Index);
  std::vector<const format::NodeRecord *> Nodes = Records.Nodes;
  auto ById = [](const auto *A, const auto *B) { return A->Self < B->Self; };
  if (!is_sorted(Nodes, ById))
    std::sort(Nodes.begin(), Nodes.end(), ById);

  Places.ById.reserve(Nodes.size());
  for (const format::NodeRecord *Record : Nodes) {
    const uint32_t *Index = ThreadIndex.find(Record->Thread);
    const Place *Parent = Places.findOrRoot(Record->Parent);
    if (Index && (Record->Flags & format::NodeHandover)) {
      Places.ById.set(Record->Self, {*Index, RootNode});
      continue;
    }
    const Label *Callee =
        Record->Flags & (format::NodeOverflow | format::NodeCut)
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
  const Place *From = Places.findOrRoot(Caller);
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
  for (const format::ThreadRecord *Record : Records.Threads) {
    const Place *Where = Places.findOrRoot(Record->Owner);
    if (!Where || (Record->Flags & format::ThreadEnded))
      continue;
    uint64_t Ns = lessOrZero(EndNs, Record->AccountedNs);
    figure(Metric::Time, *Where) += Ns;
    if (!HasWaits || !hasUsage(*Record))
      continue;
    // A thread that ran meanwhile has had samples, which keep its CpuNs fresh.
    auto IdleNs = static_cast<int64_t>(
        EndNs - Record->CpuNs + Record->IdleOffsetNs - Record->AccountedIdleNs);
    figure(Metric::Wait, *Where) +=
        std::min<uint64_t>(std::max<int64_t>(IdleNs, 0), Ns);
  }

  for (const format::NodeRecord *Record : Records.Nodes) {
    File.noteRead(Record->Header.Size);
    const Place *Where = Places.findOrRoot(Record->Self);
    if (!Where)
      continue;
    CallNode &Node = at(*Where);
    figure(Metric::Time, *Where) += Record->RegionNs;
    if (HasWaits)
      figure(Metric::Wait, *Where) +=
          fieldOf(*Record, &format::NodeRecord::WaitNs).value_or(0);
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
    const Place *Where = Places.findOrRoot(Seen->Owner);
    if (!Where)
      continue;
    TimedInterval &Whole = Intervals[&at(*Where)];
    Whole.Ns = figure(Metric::Time, *Where);
    Whole.IdleNs = Places.treeOf(*Where).self(Metric::Wait, Where->Node);
    Whole.WaitNs += Seen->WaitNs;
    Whole.SampledNs += Seen->SampledNs;
    Whole.Samples += Seen->Samples;
  }

  for (const format::ShareRecord *Seen : Records.Attributions) {
    const Place *From = Places.findOrRoot(Seen->Owner);
    const Place *To = Places.findOrRoot(Seen->Node);
    if (!From || (Seen->Node && !To))
      continue;
    const TimedInterval &Whole = Intervals[&at(*From)];
    uint64_t SampledNs =
        shareOf(Whole.sampleBudgetNs(), Seen->SampledNs, Whole.SampledNs);
    uint64_t WaitNs = shareOf(Whole.waitBudgetNs(), Seen->WaitNs, Whole.WaitNs);
    uint64_t Ns = std::min(figure(Metric::Time, *From), SampledNs + WaitNs);
    figure(Metric::Time, *From) -= Ns;
    (To ? figure(Metric::Time, *To) : SampledOverheadNs) += Ns;
    if (HasWaits && To) {
      uint64_t IdleNs = std::min({Whole.idlePartOf(SampledNs, WaitNs), Ns,
                                  figure(Metric::Wait, *From)});
      figure(Metric::Wait, *From) -= IdleNs;
      figure(Metric::Wait, *To) += IdleNs;
    }
    if (Seen->Header.Size >= sizeof(format::LibraryShareRecord)) {
      const auto *Call =
          reinterpret_cast<const format::LibraryShareRecord *>(Seen);
      LibraryTimes.push_back({Call->Block, Call->Slot, Ns});
    }
    // Time that a timed node keeps is as exact as it was.
    for (const Place *Changed : {From, To})
      if (Changed && SampledNs && (From != To || !HasWaits))
        at(*Changed).SelfSampled.insert(Metric::Time);
  }
}

void NodeReader::divideUnsampledTime() {
  Evidence.resize(Threads.size());
  for (uint32_t Index = 0; Index < Threads.size(); ++Index)
    if (Records.Threads[Index]->TickNs)
      Evidence[Index].resize(Threads[Index].Tree.size());
  for (const format::NodeRecord *Record : Records.Nodes) {
    File.noteRead(Record->Header.Size);
    const Place *Where = Places.findOrRoot(Record->Self);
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

void NodeReader::mendSamplesInStep() {
  for (auto [Running, Record, Seen] : zip(Threads, Records.Threads, Evidence))
    ppprofiler::mendSamplesInStep(Running.Tree, Seen, Record->TickNs);
}

void NodeReader::addOverhead() {
  // Samples and the calibrated cost are two estimates of the same probes.
  Owner.OverheadNs += std::max(SampledOverheadNs,
                               UntimedCalls * Records.Process->ProbePs / 1000);
}

/// Each node's time is either running or waiting.
static void deriveRunningTime(CallTree &Tree) {
  for (NodeId Node = 1; Node < Tree.size(); ++Node) {
    uint64_t Ns = Tree.self(Metric::Time, Node);
    uint64_t WaitNs = std::min(Tree.self(Metric::Wait, Node), Ns);
    Tree.edit(Metric::Wait, Node) = WaitNs;
    Tree.edit(Metric::Cpu, Node) = Ns - WaitNs;
    CallNode &Own = Tree.Nodes[Node];
    for (MetricSet *Sampled : {&Own.SelfSampled, &Own.TotalSampled})
      if (Sampled->contains(Metric::Time))
        *Sampled |= {Metric::Cpu, Metric::Wait};
  }
}

static void readCounts(const ProcessInput &In, const BlockTable &Blocks,
                       NodeReader &Nodes) {
  In.Owner.OrphanRecords += Blocks.leftOut();
  if (Blocks.layouts().empty())
    return;
  In.Owner.Metrics |= CountedMetrics;
  CountReader Counts(In, Blocks, Nodes.places(), Nodes.libraryTimes());
  std::vector<const Block *> OnPaths;
  for (const Block &Own : Blocks.blocks())
    if (!Own.Flat)
      OnPaths.push_back(&Own);
  Counts.addBlocks(OnPaths, Nodes.places());
  In.Owner.FunctionsWithoutCounts = Counts.functionsWithoutCounts(In.Threads);
  Nodes.mendSamplesInStep();
  readFlatCounts(In, Blocks, Nodes.places(), Counts);
}

void readNodeRecords(const ProcessInput &In, uint64_t EndNs, bool Stitches) {
  BlockTable Blocks(In.Records, In.File.records());
  NodeReader Reader(In, Blocks);
  Reader.placeNodes(In.Labels);
  Reader.countCalls();
  Reader.chargeIntervals(EndNs);
  Reader.divideIntervals();
  Reader.divideUnsampledTime();
  Reader.addOverhead();
  readCounts(In, Blocks, Reader);
  const NodePlaces &Places = Reader.places();
  if (hasFlag(*In.Records.Process, format::ProcessHasWaits)) {
    In.Owner.Metrics |= {Metric::Cpu, Metric::Wait};
    for (Thread &Running : In.Threads)
      deriveRunningTime(Running.Tree);
  }
  readHeapRecords(In, Places);
  readLockRecords(In, Blocks, Places);
  readSummaries(In.Records, In.Labels, Places, In.Sites, In.Owner);
  if (Stitches)
    stitchThreads(In, Places);
}

} // namespace ppprofiler
