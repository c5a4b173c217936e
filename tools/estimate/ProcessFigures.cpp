#include "estimate/ProcessFigures.h"

#include "estimate/BlockCounts.h"
#include "estimate/FlatCounts.h"
#include "estimate/LockRecords.h"
#include "estimate/NodeTime.h"
#include "estimate/Stitching.h"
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

void computeFigures(const ProcessInput &In, uint64_t EndNs, bool Stitches) {
  BlockTable Blocks(In.Records, In.File.records());
  NodePlaces Places = readNodeRecords(In, Blocks);
  CountReader Counts(In, Blocks, Places);
  addCounts(In, Blocks, Places, Counts);
  estimateNodeTime(In, Counts, readTimeEvidence(In, Blocks, Places, EndNs));
  readHeapRecords(In, Places);
  readLockRecords(In, Blocks, Places);
  readSummaries(In, Places);
  if (Stitches)
    stitchThreads(In, Places);
}

} // namespace ppprofiler
