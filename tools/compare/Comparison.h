// What changed between two sets of runs. Figures are means for one run.

#ifndef PPPROFILER_TOOLS_COMPARE_COMPARISON_H
#define PPPROFILER_TOOLS_COMPARE_COMPARISON_H

#include "analysis/Totals.h"
#include "compare/Runs.h"

namespace ppprofiler {

struct Change : BaseAndNew<uint64_t> {
  bool grew() const { return New > Base; }
  uint64_t size() const { return grew() ? New - Base : Base - New; }
  Change &operator+=(const Change &Other) {
    Base += Other.Base;
    New += Other.New;
    return *this;
  }
};

struct FunctionChange {
  /// NoLabel for the whole program.
  Label Row = NoLabel;
  PerMetric<Change> Self;
  PerMetric<Change> Total;
  /// Only for the metrics that are measured, whose noise a gate needs.
  PerMetric<BaseAndNew<std::vector<uint64_t>>> TotalOfRuns;
  /// The metrics with samples in either figure, and in the total.
  MetricSet Sampled;
  MetricSet TotalSampled;
  /// It has a row on one side only, and its callees were called as before.
  bool IsInliningOnly = false;
  /// What inlining may have to do with the change.
  llvm::StringRef Note;
  /// The name in the base runs, if the parameters have changed since.
  std::string OldName;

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
Comparison compare(const Runs &Compared, const View &Shown);

/// Trees are sums over all runs of a side. Known has its functions and edges.
std::vector<Cause> findCauses(const BaseAndNew<CallTree> &Trees,
                              const BaseAndNew<size_t> &RunCount,
                              const Comparison &Known, const View &Shown);

inline uint64_t meanOf(uint64_t Sum, size_t Count) {
  return (Sum + Count / 2) / Count;
}

} // namespace ppprofiler

#endif
