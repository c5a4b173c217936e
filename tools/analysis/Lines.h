// A function's figures by line of its source. The lines' self figures add up to
// the function's, and their calls to its edges.

#ifndef PPPROFILER_TOOLS_ANALYSIS_LINES_H
#define PPPROFILER_TOOLS_ANALYSIS_LINES_H

#include "analysis/SpotTotals.h"
#include "analysis/Totals.h"
#include <map>

namespace ppprofiler {

struct LineTotals {
  /// The first line has what belongs to no site or spot.
  PerMetric<uint64_t> Self;
  /// The calls of rows. Where several lines make the calls of one edge, they
  /// share its totals by their calls, which are then marked as sampled.
  std::vector<EdgeTotals> Edges;
  std::vector<const SiteTotals *> Sites;
  std::vector<const SpotTotals *> Spots;
  /// The part of Self that was seen on this very line.
  SpotFigures Seen;
  /// None for a line that has no counted code of the row's own.
  std::optional<uint64_t> Runs;

  uint64_t total(Metric Which) const;
};

class LineTable {
public:
  LineTable(const View &Shown, const CallTree &Tree);

  const Totals &figuresOf(Label Row) const { return Figures[Row]; }
  /// Refers to this table. NoLabel stands for the start of a thread.
  std::map<SourceLine, LineTotals> linesOf(Label Row) const;

private:
  const View &Shown;
  MetricSet Metrics;
  std::vector<Totals> Figures;
  std::vector<EdgeTotals> Edges;
  std::vector<SiteTotals> Sites;
  std::vector<SpotTotals> Spots;
};

} // namespace ppprofiler

#endif
