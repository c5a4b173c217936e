#include "plan/FlowGraph.h"

#include "llvm/ADT/Sequence.h"

using namespace llvm;

namespace ppprofiler {

/// Of equal edges the earlier gets the counter, so that the choice is the same
/// in every build.
std::vector<bool> FlowGraph::chooseTree() const {
  auto ByCost = to_vector(seq<unsigned>(0, Edges.size()));
  sort(ByCost, [&](unsigned A, unsigned B) {
    return std::pair(Edges[A].Cost, A) > std::pair(Edges[B].Cost, B);
  });
  std::vector<bool> IsInTree(Edges.size());
  IntEqClasses Connected(NodeCount);
  for (unsigned Index : ByCost) {
    const Edge &Each = Edges[Index];
    if (Each.Count ||
        Connected.findLeader(Each.From) == Connected.findLeader(Each.To))
      continue;
    Connected.join(Each.From, Each.To);
    IsInTree[Index] = true;
  }
  return IsInTree;
}

/// The edges that were known beforehand may have cut the tree into several.
std::vector<FlowGraph::Branch>
FlowGraph::rootFirst(const std::vector<bool> &IsInTree) const {
  std::vector<Branch> Order;
  std::vector<bool> IsReached(EdgesAt.size());
  auto Reach = [&](unsigned Node) {
    IsReached[Node] = true;
    for (unsigned Index : EdgesAt[Node])
      if (unsigned Other = Edges[Index].From + Edges[Index].To - Node;
          IsInTree[Index] && !IsReached[Other])
        Order.push_back({Index, Other});
  };
  size_t Next = 0;
  for (unsigned Root = Outside; Root < EdgesAt.size(); ++Root) {
    if (!IsReached[Root])
      Reach(Root);
    while (Next < Order.size())
      Reach(Order[Next++].Node);
  }
  return Order;
}

/// The count that makes as much leave the branch's node as enters it.
abi::Source FlowGraph::balance(Branch Unknown, CodePlan &Plan) const {
  bool Enters = Edges[Unknown.Edge].To == Unknown.Node;
  abi::Source Sum = abi::NoSource;
  for (bool Subtracts : {false, true}) {
    for (unsigned Index : EdgesAt[Unknown.Node]) {
      const Edge &Other = Edges[Index];
      bool IsAlongside = (Other.To == Unknown.Node) == Enters;
      if (Index == Unknown.Edge || !Other.Count || IsAlongside != Subtracts)
        continue;
      if (Sum || Subtracts)
        Plan.Sums.push_back({Sum, Other.Count, Subtracts});
      Sum = Sum || Subtracts
                ? abi::makeSource(abi::SourceKind::Sum, Plan.Sums.size())
                : Other.Count;
    }
  }
  return Sum;
}

SmallVector<unsigned> FlowGraph::solve(CodePlan &Plan) {
  Joined.compress();
  assert(Joined[Outside] == Outside && "the first node leads its class");
  EdgesAt.resize(Joined.getNumClasses());
  for (auto [Index, Each] : enumerate(Edges)) {
    Each.From = Joined[Each.From];
    Each.To = Joined[Each.To];
    if (Each.From == Each.To)
      continue;
    EdgesAt[Each.From].push_back(Index);
    EdgesAt[Each.To].push_back(Index);
  }
  std::vector<bool> IsInTree = chooseTree();
  std::vector<Branch> Branches = rootFirst(IsInTree);
  for (Branch Each : Branches)
    if (Edges[Each.Edge].IsNeeded)
      for (unsigned Term : EdgesAt[Each.Node])
        Edges[Term].IsNeeded = true;

  SmallVector<unsigned> Counted;
  for (auto [Index, Each] : enumerate(Edges)) {
    if (!Each.IsNeeded || Each.Count || IsInTree[Index])
      continue;
    Each.Count = Plan.addCounter();
    Counted.push_back(Index);
  }
  for (Branch Each : reverse(Branches))
    if (Edges[Each.Edge].IsNeeded)
      Edges[Each.Edge].Count = balance(Each, Plan);
  return Counted;
}

} // namespace ppprofiler
