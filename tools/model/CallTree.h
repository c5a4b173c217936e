// Call paths, with a column of figures for each metric that was recorded. A
// node always comes after its parent, so one pass in either direction visits a
// tree.

#ifndef PPPROFILER_TOOLS_MODEL_CALLTREE_H
#define PPPROFILER_TOOLS_MODEL_CALLTREE_H

#include "model/Metric.h"
#include "model/Site.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include <algorithm>
#include <cassert>
#include <cstdint>
#include <vector>

namespace ppprofiler {

using NodeId = uint32_t;
/// What a node is a call of: a function of a Profile, or a row of a View.
using Label = uint32_t;

/// The node above each thread's first functions. It has no label.
inline constexpr NodeId RootNode = 0;
/// Greater than any label, and a key like any other in a DenseMap, which keeps
/// the two highest numbers for itself.
inline constexpr Label NoLabel = ~Label{0} - 2;

/// A - B, or 0 where B is the greater.
inline uint64_t lessOrZero(uint64_t A, uint64_t B) { return A > B ? A - B : 0; }

/// Estimate, rounded down, and kept between 0 and Most.
inline uint64_t wholePartOf(double Estimate, uint64_t Most = ~uint64_t{0}) {
  return Estimate < double(Most) ? uint64_t(std::max(Estimate, 0.0)) : Most;
}

/// Budget * Part / Whole without overflow, and never more than Budget.
inline uint64_t shareOf(uint64_t Budget, uint64_t Part, uint64_t Whole) {
  if (Budget == Whole || !Whole)
    return std::min(Part, Budget);
  return wholePartOf(double(Budget) * double(Part) / double(Whole), Budget);
}

struct CallNode {
  NodeId Parent = RootNode;
  Label Callee = NoLabel;
  /// The longest exactly timed call.
  uint64_t LongestNs = 0;
  /// The metrics in whose self figure samples had a part.
  MetricSet SelfSampled;
  /// Likewise for the total, as for time where some calls were not timed.
  MetricSet TotalSampled;
  /// Of its self time.
  Margin Chance;

  /// Its counts are this path's estimated part of its function's exact ones, as
  /// at the light level.
  bool hasEstimatedCounts() const {
    return TotalSampled.contains(Metric::Work);
  }
};

/// Calls that reach a node from elsewhere than its parent, as collapsed
/// recursion does.
struct CrossCall {
  NodeId Caller;
  NodeId Callee;
  uint64_t Calls;
};

/// What a site counted on one call path. After folding, the site's owner may
/// be a callee of the node's function.
struct SiteCount {
  NodeId Node;
  SiteId Site;
  SiteFigures Figures;
  /// After folding, the call in the node's own function that leads to the site.
  SiteId Through = NoSite;
};

/// What was seen at a site of SiteKind::Spot, on one call path.
struct SpotTime {
  NodeId Node;
  SiteId Site;
  SpotFigures Figures;
  /// As in a SiteCount.
  SiteId Through = NoSite;
};

class CallTree {
public:
  std::vector<CallNode> Nodes{CallNode{}};
  std::vector<CrossCall> CrossCalls;
  /// In no order. Several may have the same node and site.
  std::vector<SiteCount> Sites;
  /// Likewise.
  std::vector<SpotTime> Spots;

  NodeId size() const { return static_cast<NodeId>(Nodes.size()); }
  NodeId add(NodeId Parent, Label Callee);

  /// The metrics that have a column. The others take no memory, and read as 0.
  MetricSet metrics() const { return Metrics; }
  /// A node's figure without its callees'.
  uint64_t self(Metric Which, NodeId Node) const {
    assert(Node < size() && "no such node");
    const std::vector<uint64_t> &Column = Columns[Which];
    return Node < Column.size() ? Column[Node] : 0;
  }
  /// The same figure, to change. Makes the column if it is not there.
  uint64_t &edit(Metric Which, NodeId Node) {
    assert(Node < size() && "no such node");
    if (Node >= Columns[Which].size())
      growColumn(Which);
    return Columns.edit(Which)[Node];
  }
  /// From the parent, and from the CrossCalls that end here.
  uint64_t calls(NodeId Node) const { return self(Metric::Calls, Node); }

  /// For each node, the sum over it and all below it.
  std::vector<uint64_t> totals(Metric Which) const;
  uint64_t sum(Metric Which) const;
  void clear(Metric Which) { Columns.edit(Which).clear(); }
  /// For each node, the calls that did not come from its parent.
  std::vector<uint64_t> crossCallsInto() const;

  /// Whether parents come first, every node but the root has one of so many
  /// labels, and each cross call and site leads to such a node.
  bool isWellFormed(size_t Labels, size_t SiteIds) const;

private:
  void growColumn(Metric Which);

  /// Indexed by node. A column may end early, where the rest is 0.
  PerMetric<std::vector<uint64_t>> Columns;
  MetricSet Metrics;
};

/// Builds a tree in which a node's children all have different labels.
class TreeMerger {
public:
  /// Makes the child if it is not there.
  NodeId child(NodeId Parent, Label Callee);
  CallNode &operator[](NodeId Node) { return Tree.Nodes[Node]; }
  uint64_t &edit(Metric Which, NodeId Node) { return Tree.edit(Which, Node); }
  /// Adds all figures of a node of Source to Node.
  void absorb(NodeId Node, const CallTree &Source, NodeId From);
  /// Adds what a caller inherits of a node of Source that is folded into it.
  void inherit(NodeId Heir, const CallTree &Source, NodeId From);
  /// Adds Source whole: its paths, figures, cross calls and sites.
  void addTree(const CallTree &Source);
  /// Says where some calls came from that Callee has already absorbed.
  void noteCaller(NodeId Caller, NodeId Callee, uint64_t Calls);
  /// Says where some of the figures came from that Node has already taken.
  void noteSite(NodeId Node, SiteId Site, const SiteFigures &Figures,
                SiteId Through = NoSite);
  void noteSpot(NodeId Node, SiteId Site, const SpotFigures &Figures,
                SiteId Through = NoSite);
  /// Adds the paths of Source with no figures, and says where each went.
  std::vector<NodeId> addPaths(const CallTree &Source);
  void reserve(size_t Nodes);
  CallTree take() { return std::move(Tree); }

private:
  /// RootNode ends a list.
  struct Link {
    NodeId FirstChild = RootNode;
    NodeId NextSibling = RootNode;
  };

  CallTree Tree;
  /// Each node's first few children. Most have no more, and a short list misses
  /// the cache less than a table of all nodes does.
  std::vector<Link> Links{Link{}};
  llvm::DenseMap<std::pair<NodeId, Label>, NodeId> LaterChildren;
  llvm::DenseMap<std::pair<NodeId, NodeId>, size_t> CrossCallIndex;
  llvm::DenseMap<std::tuple<NodeId, SiteId, SiteId>, uint32_t> SiteIndex;
  llvm::DenseMap<std::tuple<NodeId, SiteId, SiteId>, uint32_t> SpotIndex;
};

/// What Later has gained over Earlier, a state of the same process.
CallTree growthSince(const CallTree &Earlier, const CallTree &Later);

/// The children of each node, for walks from the root.
class ChildIndex {
public:
  explicit ChildIndex(const CallTree &Tree);

  llvm::ArrayRef<NodeId> operator[](NodeId Node) const {
    assert(Node + 1 < Starts.size() && "no such node");
    return llvm::ArrayRef(Children).slice(Starts[Node],
                                          Starts[Node + 1] - Starts[Node]);
  }
  void sortSiblings(llvm::function_ref<bool(NodeId, NodeId)> Before);

  /// Visits all below the root, depth first and without recursion. Where Enter
  /// returns false, the node's children and its Leave are left out.
  void walk(llvm::function_ref<bool(NodeId)> Enter,
            llvm::function_ref<void(NodeId)> Leave) const;

private:
  std::vector<uint32_t> Starts;
  std::vector<NodeId> Children;
};

} // namespace ppprofiler

#endif
