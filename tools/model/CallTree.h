// Call paths with their counts and times.

#ifndef PPPROFILER_TOOLS_MODEL_CALLTREE_H
#define PPPROFILER_TOOLS_MODEL_CALLTREE_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include <algorithm>
#include <cstdint>
#include <vector>

namespace ppprofiler {

using NodeId = uint32_t;
/// What a node is a call of: a function of a Profile, or a row of a View.
using Label = uint32_t;

/// The node above each thread's first functions. It has no label.
inline constexpr NodeId RootNode = 0;
inline constexpr Label NoLabel = ~Label{0};

/// A - B, or 0 where B is the greater.
inline uint64_t lessOrZero(uint64_t A, uint64_t B) { return A > B ? A - B : 0; }

/// Budget * Part / Whole without overflow, and never more than Budget.
inline uint64_t shareOf(uint64_t Budget, uint64_t Part, uint64_t Whole) {
  if (Budget == Whole || !Whole)
    return std::min(Part, Budget);
  double Share = double(Budget) * double(Part) / double(Whole);
  return Share < double(Budget) ? uint64_t(Share) : Budget;
}

struct CallNode {
  NodeId Parent = RootNode;
  Label Callee = NoLabel;
  /// From Parent, and from the CrossCalls that end here.
  uint64_t Calls = 0;
  uint64_t SelfNs = 0;
  /// The longest exactly timed call.
  uint64_t LongestNs = 0;
  /// Samples had a part in SelfNs.
  bool SelfSampled = false;
  /// Some calls were not timed, so samples have a part in the total too.
  bool TotalSampled = false;
};

/// Calls that reach a node from elsewhere than its parent, as collapsed
/// recursion does.
struct CrossCall {
  NodeId Caller;
  NodeId Callee;
  uint64_t Calls;
};

/// A node always comes after its parent.
struct CallTree {
  std::vector<CallNode> Nodes{CallNode{}};
  std::vector<CrossCall> CrossCalls;

  NodeId size() const { return static_cast<NodeId>(Nodes.size()); }
  NodeId add(NodeId Parent, Label Callee);
  /// The sum of one field over each node and all below it.
  std::vector<uint64_t> subtreeSums(uint64_t CallNode::*Field) const;
  std::vector<uint64_t> totalNs() const {
    return subtreeSums(&CallNode::SelfNs);
  }
  uint64_t sum(uint64_t CallNode::*Field) const;
  /// For each node, the calls that did not come from its parent.
  std::vector<uint64_t> crossCallsInto() const;
};

/// Builds a tree in which a node's children all have different labels.
class TreeMerger {
public:
  /// Makes the child if it is not there.
  NodeId child(NodeId Parent, Label Callee);
  CallNode &operator[](NodeId Node) { return Tree.Nodes[Node]; }
  /// Adds the figures of Source to Node.
  void absorb(NodeId Node, const CallNode &Source);
  /// Says where some calls came from that Callee has already absorbed.
  void noteCaller(NodeId Caller, NodeId Callee, uint64_t Calls);
  /// Adds the paths of Source with no figures, and says where each went.
  std::vector<NodeId> addPaths(const CallTree &Source);
  void reserve(size_t Nodes);
  CallTree take() { return std::move(Tree); }

private:
  CallTree Tree;
  llvm::DenseMap<std::pair<NodeId, Label>, NodeId> Children;
  llvm::DenseMap<std::pair<NodeId, NodeId>, size_t> CrossCallIndex;
};

/// What Later has gained over Earlier, a state of the same process.
CallTree growthSince(const CallTree &Earlier, const CallTree &Later);

/// The children of each node, for walks from the root.
class ChildIndex {
public:
  explicit ChildIndex(const CallTree &Tree);

  llvm::ArrayRef<NodeId> operator[](NodeId Node) const {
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
