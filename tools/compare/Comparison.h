// What changed between two sets of runs. Figures are means for one run.

#ifndef PPPROFILER_TOOLS_COMPARE_COMPARISON_H
#define PPPROFILER_TOOLS_COMPARE_COMPARISON_H

#include "analysis/Totals.h"
#include "compare/CountChanges.h"

namespace ppprofiler {

/// What inlining may have to do with a function's change.
enum class InliningNote {
  None,
  /// Its row came or went, and its callees were called as before.
  SplitOut,
  MergedIn,
  /// Its row came or went, and it has no callees that could tell why.
  NewOrNoLongerInlined,
  GoneOrNowInlined,
  /// It has a row on both sides, and inlined copies on only one.
  NowInlined,
  NoLongerInlined,
};

struct FunctionChange {
  /// NoLabel for the whole program.
  Label Row = NoLabel;
  PerMetric<Change> Self;
  PerMetric<Change> Total;
  /// Only for the metrics that are measured, whose noise a gate needs.
  PerMetric<BaseAndNew<std::vector<uint64_t>>> TotalOfRuns;
  PerMetric<BaseAndNew<std::vector<uint64_t>>> SelfOfRuns;
  /// The metrics with samples in either figure, and in the total.
  MetricSet Sampled;
  MetricSet TotalSampled;
  /// The time between samples, in the run that had the fewest.
  uint64_t SamplePeriodNs = 0;
  /// It has a row on one side only, and its callees were called as before.
  bool IsInliningOnly = false;
  /// The row holds time that could be given to no function, so no gate judges
  /// it. Its callers' totals have that time.
  bool IsUnplaced = false;
  InliningNote Note = InliningNote::None;
  /// The name in the base runs, if it has changed since.
  std::string OldName;
  /// More than its parameters changed.
  bool IsRenamed = false;

  const Change &calls() const { return Self[Metric::Calls]; }
  /// The figure that a gate looks at.
  const Change &judged(Metric Which) const {
    return describe(Which).hasTotal() ? Total[Which] : Self[Which];
  }
};

struct EdgeChange {
  /// NoLabel where a thread starts.
  Label Caller = NoLabel;
  Label Callee = NoLabel;
  Change Calls;
  PerMetric<Change> Total;
};

/// The topmost edge of subtrees whose calls changed.
struct Cause {
  EdgeChange Edge;
  /// In those subtrees, the edge's own included.
  Change CallsBelow;
  Change NsBelow;
};

struct Comparison {
  FunctionChange Whole;
  /// Indexed by row.
  std::vector<FunctionChange> Functions;
  /// Ordered by caller and callee. They pass through IsInliningOnly functions.
  std::vector<EdgeChange> Edges;
  /// The one that explains most calls first.
  std::vector<Cause> Causes;

  const EdgeChange *edge(Label Caller, Label Callee) const;
};

/// Shown is a view of Compared.Both.
Comparison compare(const Runs &Compared, const View &Shown,
                   const RunTrees &Trees);
/// Only Comparison::Whole. Its calls are those that a report counts: the
/// standard library's too, whether they have rows or not.
FunctionChange compareWholes(const Runs &Compared, const View &Shown,
                             const RunTrees &Trees);

/// By row.
std::vector<bool> inliningOnlyRows(const Comparison &Changes);

/// Whether any process reached the cap on its paths, or only one side ran code
/// of the light level, which counts by no path.
bool lacksPaths(const Runs &Compared);

/// Trees are sums over all runs of a side. Known has its functions and edges.
std::vector<Cause> findCauses(const BaseAndNew<CallTree> &Trees,
                              const BaseAndNew<size_t> &RunCount,
                              const Comparison &Known, const View &Shown);

} // namespace ppprofiler

#endif
