#include "analysis/Lines.h"

using namespace llvm;

namespace ppprofiler {

uint64_t LineTotals::total(Metric Which) const {
  uint64_t Sum = Self[Which];
  for (const EdgeTotals &Edge : Edges)
    Sum += Edge.Total[Which];
  return Sum;
}

LineTable::LineTable(const View &Shown, const CallTree &Tree)
    : Shown(Shown), Metrics(Tree.metrics()),
      Figures(totalsByLabel(Tree, Shown.rows().size())),
      Edges(totalsByEdge(Tree, Shown.rows().size())),
      Sites(totalsBySite(Shown, Tree)), Spots(totalsBySpot(Shown, Tree)) {}

/// Moves some calls out of Rest, with their share of its totals.
static EdgeTotals takeCalls(EdgeTotals &Rest, uint64_t Calls,
                            MetricSet Metrics) {
  Calls = std::min(Calls, Rest.Calls);
  if (Calls < Rest.Calls)
    Rest.Sampled |= Metrics;
  EdgeTotals Part{Rest.Caller, Rest.Callee,  Calls,
                  {},          Rest.Sampled, Rest.Chance};
  for (Metric Which : Metrics) {
    uint64_t &Whole = Rest.Total.edit(Which);
    Part.Total.edit(Which) =
        Calls == Rest.Calls ? Whole : shareOf(Whole, Calls, Rest.Calls);
    Whole -= Part.Total[Which];
  }
  Rest.Calls -= Calls;
  return Part;
}

std::map<SourceLine, LineTotals> LineTable::linesOf(Label Row) const {
  assert((Row == NoLabel || Row < Figures.size()) && "no such row");
  std::map<SourceLine, LineTotals> Lines;
  LineTotals &First =
      Lines[Row == NoLabel ? SourceLine() : firstLineOf(Shown.rows()[Row])];
  if (Row != NoLabel)
    for (Metric Which : Metrics)
      First.Self.edit(Which) = Figures[Row].self(Which);

  std::map<Label, EdgeTotals> Unplaced;
  for (auto Edge = partition_point(
           Edges, [&](const EdgeTotals &One) { return One.Caller < Row; });
       Edge != Edges.end() && Edge->Caller == Row; ++Edge)
    Unplaced.emplace(Edge->Callee, *Edge);

  auto Move = [&](LineTotals &Line, Metric Which, uint64_t Figure) {
    Figure = std::min(Figure, First.Self[Which]);
    First.Self.edit(Which) -= Figure;
    Line.Self.edit(Which) += Figure;
  };
  ArrayRef<SpotTotals> OwnSpots = spotsOf(Spots, Row);
  for (const SpotTotals &Own : OwnSpots) {
    LineTotals &Line = Lines[Own.At];
    Line.Spots.push_back(&Own);
    Line.Seen += Own.Figures;
    for (Metric Which : Metrics)
      Move(Line, Which, Own.Figures.figureOf(Which));
  }
  MetricSet OnlyOfSites = Metrics.without(SpotMetrics);
  if (any_of(OwnSpots,
             [](const SpotTotals &Own) { return Own.Figures.Allocations; }))
    OnlyOfSites = OnlyOfSites.without(HeapMetrics);
  for (const Site &Place : Shown.profile().Sites)
    if (Place.Kind == SiteKind::Line && Row != NoLabel &&
        Shown.rowOf(Place.Owner) == Row)
      Lines[{Place.File, Place.Line}].Runs = 0;
  ArrayRef<SiteTotals> OwnSites = sitesOf(Sites, Row);
  bool HasWorkByLine = any_of(OwnSites, [](const SiteTotals &Own) {
    return Own.Place->Kind == SiteKind::Line;
  });
  DenseMap<std::tuple<const LineTotals *, Label, uint64_t>, uint64_t> MostRuns;
  for (const SiteTotals &Own : OwnSites) {
    LineTotals &Line = Lines[Own.At];
    if (Own.Place->Kind == SiteKind::Line) {
      Move(Line, Metric::Work, Own.Figures.Work);
      if (Shown.rowOf(Own.Place->Owner) == Row) {
        uint64_t &Most =
            MostRuns[{&Line, Own.Place->Owner, Own.Place->Part.Copy}];
        Line.Runs = Line.Runs.value_or(0) + lessOrZero(Own.Figures.Count, Most);
        Most = std::max(Most, Own.Figures.Count);
      }
      continue;
    }
    Line.Sites.push_back(&Own);
    // Spots hold the time of library calls, but in a summary of format 2.
    for (Metric Which : OwnSpots.empty() ? Metrics : OnlyOfSites)
      if (Which != Metric::Work || !HasWorkByLine ||
          Own.Place->Kind != SiteKind::Loop)
        Move(Line, Which, Own.figureOf(Which));
    if (OwnSpots.empty())
      Line.Seen.Ns += Own.Figures.Ns;
    auto Rest = Unplaced.find(Own.callee(Shown));
    if (Rest == Unplaced.end() || !Own.Figures.Count)
      continue;
    Line.Edges.push_back(takeCalls(Rest->second, Own.Figures.Count, Metrics));
    if (!Rest->second.Calls)
      Unplaced.erase(Rest);
  }
  append_range(First.Edges, make_second_range(Unplaced));
  return Lines;
}

} // namespace ppprofiler
