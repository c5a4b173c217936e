#include "analysis/Neighbours.h"

using namespace llvm;

namespace ppprofiler {

/// For each node, the child of the previous call of its label on its path, on
/// the way down to the node. RootNode if there is no such call.
static std::vector<NodeId> waysBack(const CallTree &Tree, size_t Labels) {
  std::vector<NodeId> Ways(Tree.size(), RootNode);
  // Each open node, and where its label was on the stack before.
  std::vector<std::pair<NodeId, size_t>> Stack;
  // By label: the size of the stack with its innermost call; 0 if it has none.
  std::vector<size_t> Innermost(Labels);
  ChildIndex(Tree).walk(
      [&](NodeId Node) {
        size_t &Depth = Innermost[Tree.Nodes[Node].Callee];
        Stack.emplace_back(Node, Depth);
        if (Depth)
          Ways[Node] = Stack[Depth].first;
        Depth = Stack.size();
        return true;
      },
      [&](NodeId Node) {
        Innermost[Tree.Nodes[Node].Callee] = Stack.back().second;
        Stack.pop_back();
      });
  return Ways;
}

std::vector<Neighbours> neighboursIn(const CallTree &Tree, size_t Labels) {
  std::vector<Neighbours> All;
  DenseMap<std::pair<Label, Label>, size_t> Index;
  auto Between = [&](Label Caller, Label Callee) {
    auto [Slot, IsNew] = Index.try_emplace({Caller, Callee}, All.size());
    if (IsNew)
      All.push_back({Caller, Callee, {}, {}});
    return Slot->second;
  };
  for (const EdgeTotals &Edge : totalsByEdge(Tree, Labels)) {
    size_t Place = Between(Edge.Caller, Edge.Callee);
    Neighbours &Own = All[Place];
    for (Metric Which : Tree.metrics())
      Own.OfCallee.Amounts.edit(Which).Total = Edge.Total[Which];
    Own.OfCallee.TotalSampled = Edge.Sampled;
    Own.OfCallee.TotalChance = Edge.Chance;
    for (Totals *Side : {&Own.OfCallee, &Own.OfCaller})
      Side->Amounts.edit(Metric::Calls).Self = Edge.Calls;
  }

  std::vector<size_t> Into(Tree.size());
  for (NodeId Node = 1; Node < Tree.size(); ++Node)
    Into[Node] = Between(Tree.Nodes[Tree.Nodes[Node].Parent].Callee,
                         Tree.Nodes[Node].Callee);
  // A callee has all that is below it, less what is below the next call of its
  // caller. Parents come first, so nothing is taken before it has been given.
  std::vector<NodeId> Ways = waysBack(Tree, Labels);
  auto Divide = [&](ArrayRef<uint64_t> Below, auto FigureOf) {
    for (NodeId Node = 1; Node < Tree.size(); ++Node) {
      FigureOf(All[Into[Node]].OfCaller) += Below[Node];
      if (Ways[Node] != RootNode)
        FigureOf(All[Into[Ways[Node]]].OfCaller) -= Below[Node];
    }
  };
  for (Metric Which : Tree.metrics())
    Divide(Tree.totals(Which), [&](Totals &Sum) -> uint64_t & {
      return Sum.Amounts.edit(Which).Total;
    });

  std::vector<uint64_t> Variances(Tree.size());
  std::vector<uint64_t> PeriodsNs(Tree.size());
  for (NodeId Node = Tree.size() - 1; Node != RootNode; --Node) {
    const CallNode &Own = Tree.Nodes[Node];
    Variances[Own.Parent] += Variances[Node] += Own.Chance.Variance;
    PeriodsNs[Node] = std::max(PeriodsNs[Node], Own.Chance.PeriodNs);
    PeriodsNs[Own.Parent] = std::max(PeriodsNs[Own.Parent], PeriodsNs[Node]);
    if (Ways[Node] == Node)
      continue;
    Totals &Sum = All[Into[Node]].OfCaller;
    Sum.TotalChance += {0, PeriodsNs[Node]};
    Sum.TotalSampled |= Own.TotalSampled;
  }
  Divide(Variances,
         [](Totals &Sum) -> uint64_t & { return Sum.TotalChance.Variance; });

  sort(All, [](const Neighbours &A, const Neighbours &B) {
    return std::tie(A.Caller, A.Callee) < std::tie(B.Caller, B.Callee);
  });
  return All;
}

} // namespace ppprofiler
