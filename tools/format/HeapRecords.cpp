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
  // An interval from before the heap was switched on adds nothing to later
  // ones.
  if (!Peaks || !(hasFlag(Whole, format::ProcessHasHeap) ||
                  In.Owner.Metrics.contains(Metric::Leaked)))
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
    if (In.Owner.HasLaterInterval)
      Figures.LeakedBytes = Figures.PeakBytes = 0;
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

std::vector<std::vector<HeldBytes>>
readHeapLooks(const ProcessInput &In, const BlockTable &Blocks,
              const NodePlaces &Places, TimeSpan Span, uint64_t EndNs) {
  const format::ProcessRecord &Whole = *In.Records.Process;
  std::vector<std::vector<HeldBytes>> ByThread(In.Threads.size());
  if (!hasFlag(Whole, format::ProcessHasHeap) || In.Owner.HasLaterInterval)
    return ByThread;
  constexpr unsigned Present = format::HeapLooks;
  std::vector<std::pair<uint64_t, unsigned>> Looks;
  for (unsigned Look = 0; Look < format::HeapLooks; ++Look)
    if (Span.holds(Whole.HeapLooksNs[Look]))
      Looks.emplace_back(Whole.HeapLooksNs[Look], Look);
  if (Span.holds(EndNs) && Whole.End != format::Ending::Exit)
    Looks.emplace_back(EndNs, Present);
  llvm::sort(Looks);
  llvm::append_range(In.Owner.HeapLooksNs, llvm::make_first_range(Looks));

  for (const format::HeapRecord *Record : In.Records.HeapOwners) {
    const NodePlace *Where = Places.find(Record->Node);
    if (!Where || Record->Header.Size < sizeof *Record)
      continue;
    HeldBytes Own = {Where->Node, NoSite, {}};
    for (unsigned Look : llvm::make_second_range(Looks))
      Own.Bytes.push_back(Look == Present ? Record->LiveBytes
                                          : Record->HeldBytes[Look]);
    if (llvm::all_of(Own.Bytes, std::logical_not<>()))
      continue;
    if (std::optional<Site> Spot =
            spotOf(*Record, Blocks, Places.at(*Where).Callee))
      Own.Site = In.Sites.add(*Spot);
    ByThread[Where->Thread].push_back(std::move(Own));
  }
  return ByThread;
}

} // namespace ppprofiler
