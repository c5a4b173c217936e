#include "estimate/ProcessFigures.h"

#include "estimate/BlockCounts.h"
#include "estimate/CodeCounts.h"
#include "estimate/FlatCounts.h"
#include "estimate/LockRecords.h"
#include "estimate/NodeTime.h"
#include "estimate/RecentTime.h"
#include "estimate/Stitching.h"
#include "estimate/TestNodes.h"
#include "format/HeapRecords.h"
#include "format/NodeRecords.h"
#include "format/Summaries.h"

using namespace llvm;

namespace ppprofiler {

static void addCounts(const ProcessInput &In, const BlockTable &Blocks,
                      const NodePlaces &Places, CountReader &Counts) {
  In.Owner.OrphanRecords += Blocks.leftOut();
  if (Blocks.layouts().empty())
    return;
  In.Owner.Metrics |= CountedMetrics;
  std::vector<const Block *> OnPaths;
  for (const Block &Own : Blocks.blocks())
    if (!Own.Flat)
      OnPaths.push_back(&Own);
  Counts.addBlocks(OnPaths, Places);
  In.Owner.FunctionsWithoutCounts = Counts.functionsWithoutCounts(In.Threads);
  readFlatCounts(In, Blocks, Places, Counts);
}

static void keepHistory(const ProcessInput &In, const RecentTime &Recent,
                        const CountReader &Counts, TimeSpan OfInstances) {
  In.Owner.HistorySinceNs =
      std::max(historySinceNs(*In.Records.Process), OfInstances.FromNs);
  Recent.keep(Counts, OfInstances);
}

void computeFigures(const ProcessInput &In, uint64_t EndNs,
                    const Reading &How) {
  BlockTable Blocks(In.Records, In.File.records());
  NodePlaces Places = readNodeRecords(In, Blocks);
  TestNodes Tests(In, Places);
  CountReader Counts(In, Blocks, Places, How.KeepsLines);
  if (How.KeepsCode)
    In.Owner.Code = readCountedCode(In, Blocks, Places, Counts);
  addCounts(In, Blocks, Places, Counts);
  Tests.noteEndOfFlatCounts();
  // One in which nothing was counted has no layout to say so.
  if (In.Owner.IsInterval)
    In.Owner.Metrics |= CountedMetrics;

  const format::ProcessRecord &Record = *In.Records.Process;
  bool RestoresPaths = hasHistory(Record) && In.Owner.IsInterval &&
                       (Record.Losses & format::LossPaths) &&
                       historySinceNs(Record) == Record.StartNs;
  bool KeepsHistory = hasHistory(Record) && How.KeepsHistory && !How.Stitches;
  std::optional<RecentTime> Recent;
  if (RestoresPaths || KeepsHistory)
    Recent.emplace(In, Blocks, Places, TimeSpan{historySinceNs(Record), EndNs});
  std::vector<ThreadEvidence> Evidence =
      readTimeEvidence(In, Blocks, Places, EndNs);
  if (RestoresPaths)
    Recent->restorePaths(Evidence);
  estimateNodeTime(In, Counts, Evidence);
  if (KeepsHistory)
    keepHistory(In, *Recent, Counts, {Record.StartNs, EndNs});

  readHeapRecords(In, Blocks, Places);
  readLockRecords(In, Blocks, Places, EndNs);
  readSummaries(In, Places);
  Tests.restoreLabels();
  if (How.ForComparing)
    Tests.divide(Blocks);
  if (How.Stitches)
    stitchThreads(In, Places);
  Tests.fold();
}

/// The times of the process and its threads become those of the span.
static void takeUsage(const ProcessInput &In,
                      ArrayRef<ThreadEvidence> Evidence) {
  Process &Owner = In.Owner;
  Owner.CpuNs = Owner.OverheadNs = Owner.Samples = 0;
  for (auto [Running, Own] : zip_equal(In.Threads, Evidence)) {
    const OwnedInterval &Whole = Own.Intervals.front();
    Running.CpuNs = Whole.Ns - Whole.IdleNs;
    Running.Away.reset();
    if (hasFlag(*In.Records.Process, format::ProcessHasWaits))
      Running.Away = {Whole.IdleNs - Whole.BlockedNs, Whole.BlockedNs};
    Owner.CpuNs += Running.CpuNs;
    for (const Sighting &One : Whole.Seen)
      Owner.Samples += One.Samples;
  }
}

void computeFiguresOfSpan(const ProcessInput &In, TimeSpan Span,
                          const Reading &How) {
  assert(In.Records.Edges.empty() && "a span has no counts");
  BlockTable Blocks(In.Records, In.File.records());
  NodePlaces Places = readNodeRecords(In, Blocks);
  TestNodes Tests(In, Places);
  CountReader Counts(In, Blocks, Places);
  RecentTime Recent(In, Blocks, Places, Span);
  std::vector<ThreadEvidence> Evidence = Recent.evidence();
  takeUsage(In, Evidence);
  estimateNodeTime(In, Counts, Evidence);
  Recent.readLockWaits();
  if (How.KeepsHistory && !How.Stitches)
    keepHistory(In, Recent, Counts, Span);
  Tests.restoreLabels();
  if (How.Stitches)
    stitchThreads(In, Places);
  Tests.fold();
}

} // namespace ppprofiler
