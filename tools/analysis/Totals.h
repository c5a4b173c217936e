// A call tree added up by function, and by caller and callee.

#ifndef PPPROFILER_TOOLS_ANALYSIS_TOTALS_H
#define PPPROFILER_TOOLS_ANALYSIS_TOTALS_H

#include "analysis/View.h"

namespace ppprofiler {

struct Totals {
  struct Amount {
    uint64_t Self = 0;
    /// Counts each node once under recursion.
    uint64_t Total = 0;
  };

  PerMetric<Amount> Amounts;
  uint64_t LongestNs = 0;
  MetricSet SelfSampled;
  MetricSet TotalSampled;
  /// Of its self time, and of its total time.
  Margin SelfChance;
  Margin TotalChance;
  bool IsRecursive = false;

  uint64_t self(Metric Which) const { return Amounts[Which].Self; }
  uint64_t total(Metric Which) const { return Amounts[Which].Total; }
  uint64_t calls() const { return self(Metric::Calls); }
  /// It has no calls, and no total in the metric, in time or in loops. A call
  /// that was open at a reset may have those alone.
  bool isEmpty(Metric Which = Metric::Time) const {
    return !calls() && !total(Metric::Time) && !total(Metric::Iterations) &&
           (Which == Metric::Calls || !total(Which));
  }
  bool isSampled(Metric Which) const {
    return SelfSampled.contains(Which) || TotalSampled.contains(Which);
  }
};

/// For each node, whether it is the outermost call of its label on its path.
std::vector<bool> outermostCalls(const CallTree &Tree, size_t Labels);

/// For each node, the margin of its total time.
std::vector<Margin> totalMargins(const CallTree &Tree);

/// Indexed by label.
std::vector<Totals> totalsByLabel(const CallTree &Tree, size_t Labels);

struct EdgeTotals {
  /// NoLabel where a thread starts.
  Label Caller;
  Label Callee;
  uint64_t Calls = 0;
  /// The callee's totals on this edge. Under recursion all goes to the
  /// outermost call, so the edges into a function add up to its total.
  PerMetric<uint64_t> Total;
  MetricSet Sampled;
  /// Of its total time.
  Margin Chance = {};
};

/// Ordered by caller and then callee.
std::vector<EdgeTotals> totalsByEdge(const CallTree &Tree, size_t Labels);

enum class SortKey { Self, Total, Calls, PerCall, Longest, Name };

/// Whether A comes before B: the greater first, but names in their order.
bool ranksBefore(SortKey Key, Metric Which, const Totals &A,
                 llvm::StringRef NameOfA, const Totals &B,
                 llvm::StringRef NameOfB);

/// The rows that are not empty, and whose total is at least Least.
std::vector<Label> rankRows(const View &Shown, llvm::ArrayRef<Totals> Figures,
                            SortKey Key, uint64_t Least = 0);

uint64_t percentOf(double Percent, uint64_t Whole);

} // namespace ppprofiler

#endif
