// A counted metric and its sites on the aligned call paths of both sides.

#ifndef PPPROFILER_TOOLS_COMPARE_PATHCHANGES_H
#define PPPROFILER_TOOLS_COMPARE_PATHCHANGES_H

#include "analysis/SiteTotals.h"
#include "compare/Change.h"

namespace ppprofiler {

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

struct PathChange {
  /// From the parent alone.
  Change Calls;
  Change Self;
  std::vector<SiteChange> Sites;
};

struct PathChanges {
  /// Has the paths alone.
  CallTree Tree;
  /// By node. Figures are means for one run.
  std::vector<PathChange> Nodes;

  NodeId parentOf(NodeId Node) const { return Tree.Nodes[Node].Parent; }
  Label rowOf(NodeId Node) const { return Tree.Nodes[Node].Callee; }
  /// For each node, Self with that of all below it.
  std::vector<Change> totals() const;
};

/// Trees are sums over all runs of a side. IsFlat is as for alignPaths.
PathChanges comparePaths(const BaseAndNew<CallTree> &Trees,
                         const BaseAndNew<size_t> &RunCount, const View &Shown,
                         Metric Which, bool IsFlat);

} // namespace ppprofiler

#endif
