// The heap's peak, leaks and allocations, by call path and line.

#include "views/Views.h"

#include "analysis/HeapGrowth.h"
#include "analysis/SpotTotals.h"
#include "support/Ranking.h"
#include "support/Text.h"
#include <map>

using namespace llvm;

namespace ppprofiler {
namespace {

/// What one line has allocated on one path.
struct Owner {
  NodeId Node;
  SourceLine At;
  PerMetric<uint64_t> Figures;
};

} // namespace

/// A function's first line stands for the lines that are unknown.
static std::vector<Owner> ownersIn(const View &Shown, const CallTree &Tree) {
  std::map<std::pair<NodeId, SourceLine>, PerMetric<uint64_t>> Sums;
  auto FirstLineOf = [&](NodeId Node) -> PerMetric<uint64_t> & {
    return Sums[{Node, firstLineOf(Shown.rows()[Tree.Nodes[Node].Callee])}];
  };
  for (NodeId Node = 1; Node < Tree.size(); ++Node)
    for (Metric Which : HeapMetrics)
      if (uint64_t Figure = Tree.self(Which, Node))
        FirstLineOf(Node).edit(Which) = Figure;
  for (const SpotTime &Spot : Tree.Spots) {
    for (Metric Which : HeapMetrics) {
      if (!Spot.Figures.figureOf(Which))
        continue;
      uint64_t &Unplaced = FirstLineOf(Spot.Node).edit(Which);
      uint64_t Figure = std::min(Spot.Figures.figureOf(Which), Unplaced);
      Unplaced -= Figure;
      Sums[{Spot.Node, locate(Shown, Tree, Spot).At}].edit(Which) += Figure;
    }
  }
  std::vector<Owner> Owners;
  Owners.reserve(Sums.size());
  for (auto &[Where, Figures] : Sums)
    Owners.push_back({Where.first, Where.second, std::move(Figures)});
  return Owners;
}

static Cell pathCell(Screen &Out, const View &Shown, const CallTree &Tree,
                     NodeId Node) {
  OutlineLine Line = {Node, Node};
  while (Tree.Nodes[Line.First].Parent != RootNode)
    Line.First = Tree.Nodes[Line.First].Parent;
  return outlineCells(Out, Shown, Tree, Line).front();
}

static void printPaths(Screen &Out, const View &Shown, const CallTree &Tree,
                       ArrayRef<Owner> All, Metric Which, StringRef Heading,
                       size_t MostRows) {
  std::vector<const Owner *> Ranked;
  for (const Owner &Own : All)
    if (Own.Figures[Which])
      Ranked.push_back(&Own);
  if (Ranked.empty())
    return;
  rankBy(Ranked, [&](const Owner *Own) { return Own->Figures[Which]; });

  bool IsCount = Which == Metric::Allocations;
  bool IsLive = Which == Metric::Leaked && isHeapLive(Shown.profile());
  Table Paths{{"share"},
              {IsLive ? "live" : describe(Which).Name},
              {IsCount ? "bytes" : "allocations", Table::Extra},
              {Heading, Table::Name},
              {"location", Table::Remark}};
  Paths.TellsPathsApart = true;
  uint64_t Whole = Tree.sum(Which);
  Metric Beside = IsCount ? Metric::Allocated : Metric::Allocations;
  for (const Owner *Own : ArrayRef(Ranked).take_front(MostRows)) {
    Paths.add({formatPercent(Own->Figures[Which], Whole),
               formatFigure(Which, Own->Figures[Which]),
               formatFigure(Beside, Own->Figures[Beside]),
               pathCell(Out, Shown, Tree, Own->Node),
               {Own->At.text(), Style::Faint}});
  }
  Out.endLine();
  Paths.print(Out);
}

bool isHeapLive(const Profile &Source) {
  return any_of(Source.Processes,
                [](const Process &Own) { return Own.isSnapshot(); });
}

static std::string bytesText(uint64_t Bytes) {
  return formatFigure(Metric::Peak, Bytes);
}

/// Of whole processes, whatever the view leaves out.
static std::string residentText(const Profile &Source) {
  uint64_t Resident = 0;
  for (const Process &Own : Source.Processes) {
    if (Own.HasLaterInterval)
      continue;
    if (!Own.PeakResidentBytes)
      return "Peak resident memory: unknown, because " + Own.title() +
             " ended before it could record that.";
    Resident += *Own.PeakResidentBytes;
  }
  uint64_t Peak = 0;
  for (const Thread &Running : Source.Threads)
    Peak += Running.Tree.sum(Metric::Peak);
  std::string Text = "Peak resident memory: " + bytesText(Resident) + ", ";
  if (Peak >= Resident)
    return Text + "no more than the heap's peak, because pages that were never "
                  "touched are not resident.";
  return Text + "of which " + bytesText(Resident - Peak) +
         " is not heap blocks: code, static data, stacks, mapped files, and "
         "the overhead of the allocator and the profiler.";
}

static void printGrowth(Screen &Out, const View &Shown, size_t MostRows) {
  HeapGrowth Found = findHeapGrowth(Shown);
  Out.endLine();
  if (!Found.WatchedNs) {
    Out.paragraph("The heap was measured too few times in this period to tell "
                  "which call paths keep growing.",
                  Style::Faint);
    return;
  }
  std::string Watched = formatDuration(Found.WatchedNs);
  if (Found.Growing.empty()) {
    Out.paragraph("No path has kept growing over the last " + Watched + ".");
    return;
  }
  std::string Heading = "keeps growing, over the last " + Watched;
  Table Paths{{"gained"},
              {"holds"},
              {Heading, Table::Name},
              {"location", Table::Remark}};
  Paths.TellsPathsApart = true;
  for (const HeapGrowth::Owner &Own :
       ArrayRef(Found.Growing).take_front(MostRows))
    Paths.add({bytesText(Own.LastBytes - Own.FirstBytes),
               bytesText(Own.LastBytes),
               pathCell(Out, Shown, Found.Paths, Own.Node),
               {Own.At.text(), Style::Faint}});
  Paths.print(Out);
}

void printHeapOfSpan(Screen &Out, const View &Shown, size_t MostRows) {
  printHeader(Out, Shown);
  std::vector<std::pair<uint64_t, uint64_t>> Sizes = heapSizes(Shown.profile());
  assert(!Sizes.empty() && "the command has checked that");
  Out.paragraph("Heap: " + bytesText(Sizes.front().second) +
                " when first seen in the span, " +
                bytesText(Sizes.back().second) +
                " when last seen, and at most " +
                bytesText(max_element(Sizes, less_second())->second));
  printGrowth(Out, Shown, MostRows);
}

void printHeap(Screen &Out, const View &Shown, size_t MostRows) {
  printHeader(Out, Shown);
  const Profile &Source = Shown.profile();
  CallTree Tree = Shown.tree();
  bool HasPeak = Source.metrics().contains(Metric::Peak);
  std::string Kept = isHeapLive(Source) ? "live" : "not freed";
  auto Sum = [&](Metric Which) { return formatFigure(Which, Tree.sum(Which)); };
  Out.paragraph("Heap: " + (HasPeak ? "peak " + Sum(Metric::Peak) + ", " : "") +
                Kept + " " + Sum(Metric::Leaked) + ", " +
                countOf(Tree.sum(Metric::Allocations), "allocation") +
                " totalling " + Sum(Metric::Allocated) + ", " +
                Sum(Metric::ShortLived) + " short-lived");
  uint64_t MappedPeak = 0;
  uint64_t MappedLive = 0;
  for (const Process &Own : Source.Processes) {
    MappedPeak += HasPeak ? Own.MappedPeakBytes : 0;
    MappedLive += Own.MappedLiveBytes;
  }
  if (MappedPeak || MappedLive)
    Out.paragraph("Of that, from mmap: " +
                  (HasPeak ? bytesText(MappedPeak) + " at the peak, " : "") +
                  bytesText(MappedLive) + " " + Kept);
  if (HasPeak)
    Out.paragraph(residentText(Source));
  if (HasPeak && Source.Processes.size() > 1)
    Out.paragraph("The peak is the sum of the processes' separate peaks.",
                  Style::Faint);

  // Whatever a program that has ended by itself did not free is listed as such.
  if (any_of(Source.Processes, [](const Process &Own) {
        return Own.HistorySinceNs && !Own.HasLaterInterval &&
               Own.End != format::Ending::Exit;
      }))
    printGrowth(Out, Shown, MostRows);
  std::vector<Owner> Owners = ownersIn(Shown, Tree);
  auto Print = [&](Metric Which, StringRef Heading) {
    printPaths(Out, Shown, Tree, Owners, Which, Heading, MostRows);
  };
  Print(Metric::Peak, "held at the peak");
  Print(Metric::Leaked, isHeapLive(Source) ? "held now" : "not freed");
  Print(Metric::Allocations, "allocated most often");
  Print(Metric::ShortLived, "freed before the next allocation");
}

} // namespace ppprofiler
