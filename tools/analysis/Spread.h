// How a function's figure is spread over threads, processes, ranks or hosts.
// Each thread must have a tree of its own.

#ifndef PPPROFILER_TOOLS_ANALYSIS_SPREAD_H
#define PPPROFILER_TOOLS_ANALYSIS_SPREAD_H

#include "analysis/Totals.h"

namespace ppprofiler {

enum class MemberKind { Thread, Process, Rank, Host };

/// "thread", "process" and so on.
llvm::StringRef nounOf(MemberKind Kind);

/// Over the members that ran the function.
struct FunctionSpread {
  Label Row = NoLabel;
  uint64_t Members = 0;
  uint64_t Least = ~uint64_t{0};
  uint64_t Sum = 0;
  uint64_t Most = 0;
  /// The member that has Most, as an index into Spread::Members.
  size_t Straggler = 0;
  MetricSet Sampled;

  uint64_t mean() const { return (Sum + Members / 2) / Members; }
};

struct Spread {
  MemberKind Kind;
  Metric Measure;
  /// Whether the figures are with callees.
  bool IsTotal;
  /// "rank 3", "server (pid 12)".
  std::vector<std::string> Members;
  /// The greatest Most first, unless sorted by name.
  std::vector<FunctionSpread> Functions;

  /// The function in which a member is furthest above the mean, if any is.
  const FunctionSpread *worst() const;
};

/// Key chooses the figure. Leaves out functions with less than MinPercent of
/// the whole.
llvm::Expected<Spread> spreadOver(const View &Shown, MemberKind Kind,
                                  SortKey Key, double MinPercent);

} // namespace ppprofiler

#endif
