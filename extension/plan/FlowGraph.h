// Finds the cheapest counters from which all needed counts follow.
//
// What flows into a node flows out again. So the counts on the edges of any
// spanning tree are sums of the counts on the other edges, and the tree that
// takes the dearest edges leaves the cheapest to be counted. Knuth and
// Stevenson showed this in 1973.

#ifndef PPPROFILER_EXTENSION_PLAN_FLOWGRAPH_H
#define PPPROFILER_EXTENSION_PLAN_FLOWGRAPH_H

#include "plan/CodePlan.h"

#include "llvm/ADT/IntEqClasses.h"

namespace ppprofiler {

class FlowGraph {
public:
  /// Where flow comes from and goes to: callers, and callees that may not
  /// return.
  static constexpr unsigned Outside = 0;

  struct Edge {
    unsigned From = Outside;
    unsigned To = Outside;
    /// Of a counter on it, in any unit.
    double Cost = 0;
    /// It may be known beforehand. solve gives one to each edge that IsNeeded.
    abi::Source Count = abi::NoSource;
    bool IsNeeded = false;
  };

  explicit FlowGraph(unsigned NodeCount)
      : NodeCount(NodeCount), Joined(NodeCount) {}

  /// Stands for an edge that can have no counter, or whose count nobody needs.
  void join(unsigned A, unsigned B) { Joined.join(A, B); }

  /// Adds counters and sums to the plan. Gives the edges that are to add to
  /// their new counters.
  llvm::SmallVector<unsigned> solve(CodePlan &Plan);

  std::vector<Edge> Edges;

private:
  /// An edge of the tree, and its end that is further from the root.
  struct Branch {
    unsigned Edge;
    unsigned Node;
  };

  std::vector<bool> chooseTree() const;
  std::vector<Branch> rootFirst(const std::vector<bool> &IsInTree) const;
  abi::Source balance(Branch Unknown, CodePlan &Plan) const;

  unsigned NodeCount;
  llvm::IntEqClasses Joined;
  /// By node, without the edges that lead back to it.
  std::vector<llvm::SmallVector<unsigned, 4>> EdgesAt;
};

} // namespace ppprofiler

#endif
