// A call tree added up by function, and by caller and callee.

#ifndef PPPROFILER_TOOLS_ANALYSIS_TOTALS_H
#define PPPROFILER_TOOLS_ANALYSIS_TOTALS_H

#include "analysis/View.h"

namespace ppprofiler {

struct Totals {
  uint64_t Calls = 0;
  uint64_t SelfNs = 0;
  /// Counts time once under recursion.
  uint64_t TotalNs = 0;
  uint64_t LongestNs = 0;
  bool SelfSampled = false;
  bool TotalSampled = false;
  bool IsRecursive = false;

  bool isEmpty() const { return !Calls && !TotalNs; }
  bool isSampled() const { return SelfSampled || TotalSampled; }
};

/// Indexed by label.
std::vector<Totals> totalsByLabel(const CallTree &Tree, size_t Labels);

struct EdgeTotals {
  /// NoLabel where a thread starts.
  Label Caller;
  Label Callee;
  uint64_t Calls = 0;
  /// The callee's total time on this edge. Under recursion it all goes to the
  /// outermost call, so the edges into a function add up to its total.
  uint64_t TotalNs = 0;
  bool IsSampled = false;
};

/// Ordered by caller and then callee.
std::vector<EdgeTotals> totalsByEdge(const CallTree &Tree, size_t Labels);

enum class SortKey { Self, Total, Calls, PerCall, Longest, Name };

/// Whether A comes before B: the greater first, but names in their order.
bool ranksBefore(SortKey Key, const Totals &A, llvm::StringRef NameOfA,
                 const Totals &B, llvm::StringRef NameOfB);

/// The rows that have calls or time, and whose total is at least LeastNs.
std::vector<Label> rankRows(llvm::ArrayRef<Row> Rows,
                            llvm::ArrayRef<Totals> Figures, SortKey Key,
                            uint64_t LeastNs = 0);

uint64_t percentOf(double Percent, uint64_t Whole);

} // namespace ppprofiler

#endif
