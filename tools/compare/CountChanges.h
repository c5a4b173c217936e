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

/// A count that grew, in a function that was not simply called more often.
struct LineCause {
  /// The function whose code it is.
  Label Row;
  SourceLine At;
  /// "iterations", or "calls to", "bytes to" or "iterations in" the Callee.
  std::string What;
  std::string Callee;
  Unit In = Unit::Count;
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
                                      const View &Shown, Metric Which);

} // namespace ppprofiler

#endif
