#include "format/HeapRecords.h"

namespace ppprofiler {

/// None for a record of format 2, or a call that could not be placed.
static std::optional<Site> spotOf(const format::HeapRecord &Record,
                                  const BlockTable &Blocks, Label Owner) {
  std::optional<uint32_t> Index = fieldOf(Record, &format::HeapRecord::Site);
  const CodeLayout *Layout = Index ? Blocks.findLayout(Record.Layout) : nullptr;
  if (!Layout)
    return std::nullopt;
  if (const auto *Call = Layout->Details.callAt(*Index + 1))
    return Site{SiteKind::Spot, Owner, 0, Call->Line, 0, Call->File.str(), {}};
  if (const auto *Line = Layout->Details.lineAt(*Index + 1))
    return Site{SiteKind::Spot,   Owner, 0, Line->Number, 0,
                Line->File.str(), {}};
  return std::nullopt;
}

void readHeapRecords(const ProcessInput &In, const BlockTable &Blocks,
                     const NodePlaces &Places) {
  const format::ProcessRecord &Whole = *In.Records.Process;
  std::optional<uint64_t> Peaks =
      fieldOf(Whole, &format::ProcessRecord::HeapPeaks);
  if (!Peaks || !hasFlag(Whole, format::ProcessHasHeap))
    return;
  In.Owner.Metrics |= HeapMetrics;
  for (Thread &Running : In.Threads)
    for (Metric Which : {Metric::Allocations, Metric::Allocated})
      Running.Tree.clear(Which);

  for (const format::HeapRecord *Record : In.Records.HeapOwners) {
    const uint32_t *Index = Places.ThreadById.find(Record->Thread);
    const NodePlace *Known = Places.find(Record->Node);
    if (!Index) {
      ++In.Owner.OrphanRecords;
      continue;
    }
    NodePlace Where = Known
                          ? *Known
                          : NodePlace{*Index, In.Threads[*Index].Tree.add(
                                                  RootNode, In.Labels.Unknown)};
    SpotFigures Figures;
    Figures.Allocations = Record->Allocations;
    Figures.AllocatedBytes = Record->Bytes;
    Figures.ShortLived = Record->ShortLived;
    Figures.LeakedBytes = Record->LiveBytes;
    Figures.PeakBytes =
        Record->Peak == *Peaks ? Record->PeakBytes : Record->LiveBytes;
    for (Metric Which : HeapMetrics)
      Places.figure(Which, Where) += Figures.figureOf(Which);
    if (fieldOf(*Record, &format::HeapRecord::Flags).value_or(0) &
        format::HeapMapped) {
      In.Owner.MappedPeakBytes += Figures.PeakBytes;
      In.Owner.MappedLiveBytes += Figures.LeakedBytes;
    }
    if (std::optional<Site> Spot =
            spotOf(*Record, Blocks, Places.at(Where).Callee);
        Known && Spot && !Figures.isEmpty())
      Places.treeOf(Where).Spots.push_back(
          {Where.Node, In.Sites.add(*Spot), Figures});
  }
}

} // namespace ppprofiler
