// How much a counted metric really grew in each function, and at which lines.
// What only moved from a caller into its callee, or came with a change of
// inlining or of timing, is no growth.

#ifndef PPPROFILER_TOOLS_COMPARE_COUNTCHANGES_H
#define PPPROFILER_TOOLS_COMPARE_COUNTCHANGES_H

#include "compare/LibraryTime.h"
#include "compare/Timing.h"

namespace ppprofiler {

struct NetGrowth {
  /// NoLabel for the whole.
  Label Row = NoLabel;
  /// With callees, and without what was left out.
  Change Total;
  uint64_t Amount = 0;
  /// How far the repeats of one side differ among themselves.
  uint64_t Range = 0;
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
  /// Those that both sides have, and that grew.
  std::vector<NetGrowth> Functions;
  /// Less growth than this is what another address or a longer path name
  /// causes.
  uint64_t Least = 0;
  /// Those of one function are together, and the costliest come first.
  std::vector<LineCause> Causes;
  /// Likewise, where it shrank.
  std::vector<LineCause> Gains;
  std::vector<Polling> Waits;
  /// The part of each side's figure that depends on timing, and is not in
  /// Whole.
  Change LeftOut;
  /// These three are only for work. LibraryTime.h describes them.
  std::vector<LibraryGrowth> Libraries;
  std::vector<LibraryGrowth> LikelyLibraries;
  double Slowdown = 1;
};

struct CountOptions {
  /// As for alignPaths.
  bool IsFlat = false;
  /// As for evenOutRounds.
  llvm::ArrayRef<Change> Items;
  /// The part of the base's work that is of tests whose items were scaled.
  uint64_t Scaled = 0;
  /// None if the runs have no CPU times.
  std::optional<ComputingCalls> Libraries;
  /// What is known of the machine's from other code.
  double Slowdown = 1;
  bool FindsGains = true;
};

/// For each side, the sum over its runs.
BaseAndNew<CallTree> treesOfSides(const RunTrees &Trees, size_t BaseRuns,
                                  const View &Shown);

/// Both sides must have the metric, which is one of CountedMetrics.
CountChanges compareCounts(const RunTrees &Trees,
                           const BaseAndNew<size_t> &RunCount,
                           const View &Shown, Metric Which,
                           const CountOptions &Options);

/// What LineCause::Callee is for that site.
std::string calleeName(const View &Shown, const Site &Place);

/// Replaces the counts of each cause by those of its line on all paths.
void stateWholeCounts(llvm::MutableArrayRef<LineCause> Causes,
                      const BaseAndNew<CallTree> &Trees,
                      const BaseAndNew<size_t> &RunCount, const View &Shown,
                      Metric Which);

/// Grown has the part of each node's rise in total that is real.
std::vector<LineCause> findLineCauses(const PathChanges &Paths,
                                      llvm::ArrayRef<uint64_t> Grown,
                                      const View &Shown);

} // namespace ppprofiler

#endif
