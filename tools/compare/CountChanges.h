// How much a counted metric really grew in each function, and at which lines.
// What only moved from a caller into its callee, or came with a change of
// inlining or of timing, is no growth.

#ifndef PPPROFILER_TOOLS_COMPARE_COUNTCHANGES_H
#define PPPROFILER_TOOLS_COMPARE_COUNTCHANGES_H

#include "compare/Timing.h"

namespace ppprofiler {

struct NetGrowth {
  /// With callees, and without what was left out.
  Change Total;
  uint64_t Amount = 0;
};

/// What a LineCause counts.
enum class CauseKind {
  /// Those passed to the callee, which was called about as often as before.
  Bytes,
  Calls,
  /// Of a loop. It has a callee if the loop is in a function that is folded.
  Iterations,
  /// The function's self figure, where no site explains its growth.
  OwnFigure,
};

/// A count that grew, in a function that was not simply called more often.
struct LineCause {
  /// The function whose code it is.
  Label Row;
  SourceLine At;
  CauseKind Kind;
  /// The name to show; empty where the kind has no callee.
  std::string Callee;
  Change Count;
  /// In the metric, with all that follows from it.
  uint64_t Amount = 0;
  /// The function that is judged for it: Row, unless only one side has that.
  Label Judged;
};

struct CountChanges {
  Metric Measure = Metric::Work;
  NetGrowth Whole;
  /// Indexed by row. All 0 for one that either side lacks.
  std::vector<NetGrowth> Functions;
  /// Those of one function are together, and the costliest come first.
  std::vector<LineCause> Causes;
  std::vector<Polling> LeftOut;
};

CountChanges findGrowth(PathChanges Paths, const View &Shown, Metric Which);

/// Grown has the part of each node's rise in total that is real.
std::vector<LineCause> findLineCauses(const PathChanges &Paths,
                                      llvm::ArrayRef<uint64_t> Grown,
                                      const View &Shown);

} // namespace ppprofiler

#endif
