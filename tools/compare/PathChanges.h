// A counted metric and its sites on the aligned call paths of both sides.

#ifndef PPPROFILER_TOOLS_COMPARE_PATHCHANGES_H
#define PPPROFILER_TOOLS_COMPARE_PATHCHANGES_H

#include "analysis/SpotTotals.h"
#include "compare/Change.h"

namespace ppprofiler {

/// Two counts are the same if they differ by no more than this part.
inline constexpr uint64_t SameCountDivisor = 50;

/// A site on one path. Lines move between builds, so sites are matched by their
/// callees, counts and order.
struct SiteChange {
  /// The new side's, if it has one.
  SiteTotals Where;
  Change Count;
  Change Bytes;
  /// In the metric.
  Change Amount;
  /// It calls another function that is folded into the same node.
  bool CallsFolded = false;
};

/// The time in user code of a path's calls of one library function.
struct LibraryTime {
  SpotTotals Where;
  Change Ns = {};
  /// As in a Margin.
  Change Variance = {};
};

struct PathChange {
  /// From the parent alone.
  Change Calls;
  Change Self;
  std::vector<SiteChange> Sites;
  /// Its time in user code: in libraries, on its own lines, and in neither as
  /// far as samples tell.
  std::vector<LibraryTime> Libraries;
  Change OwnNs;
  Change UnplacedNs;
};

struct PathChanges {
  /// Has the paths alone.
  CallTree Tree;
  /// By node. Figures are means for one run.
  std::vector<PathChange> Nodes;
  /// The longest time between samples.
  uint64_t PeriodNs = 0;
  /// Any function may have had this time.
  uint64_t NotSampledInBaseNs = 0;

  NodeId parentOf(NodeId Node) const { return Tree.Nodes[Node].Parent; }
  Label rowOf(NodeId Node) const { return Tree.Nodes[Node].Callee; }
  /// For each node, Self with that of all below it.
  std::vector<Change> totals() const;
};

class ComputingCalls;

/// Trees are sums over all runs of a side. IsFlat is as for alignPaths. Times
/// are left out unless Libraries is given.
PathChanges comparePaths(const BaseAndNew<CallTree> &Trees,
                         const BaseAndNew<size_t> &RunCount, const View &Shown,
                         Metric Which, bool IsFlat,
                         const ComputingCalls *Libraries);

} // namespace ppprofiler

#endif
