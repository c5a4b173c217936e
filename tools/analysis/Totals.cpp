#include "analysis/Totals.h"

#include <algorithm>
#include <tuple>

using namespace llvm;

namespace ppprofiler {

std::vector<bool> outermostCalls(const CallTree &Tree, size_t Labels) {
  std::vector<bool> IsOutermost(Tree.size());
  std::vector<uint32_t> OnPath(Labels);
  ChildIndex(Tree).walk(
      [&](NodeId Node) {
        assert(Tree.Nodes[Node].Callee < Labels && "the tree has other labels");
        IsOutermost[Node] = OnPath[Tree.Nodes[Node].Callee]++ == 0;
        return true;
      },
      [&](NodeId Node) { --OnPath[Tree.Nodes[Node].Callee]; });
  return IsOutermost;
}

std::vector<Margin> totalMargins(const CallTree &Tree) {
  std::vector<Margin> Margins(Tree.size());
  for (NodeId Node = Tree.size() - 1; Node != RootNode; --Node) {
    const CallNode &Own = Tree.Nodes[Node];
    Margins[Node] += Own.Chance;
    // Samples only move time about inside a call that was timed.
    if (!Own.TotalSampled.contains(Metric::Time))
      Margins[Node] = {};
    Margins[Own.Parent] += Margins[Node];
  }
  return Margins;
}

std::vector<Totals> totalsByLabel(const CallTree &Tree, size_t Labels) {
  std::vector<Totals> Result(Labels);
  std::vector<bool> IsOutermost = outermostCalls(Tree, Labels);
  std::vector<Margin> Margins = totalMargins(Tree);
  for (NodeId Index = 1; Index < Tree.size(); ++Index) {
    const CallNode &Node = Tree.Nodes[Index];
    Totals &Sum = Result[Node.Callee];
    Sum.LongestNs = std::max(Sum.LongestNs, Node.LongestNs);
    Sum.SelfSampled |= Node.SelfSampled;
    Sum.IsRecursive |= !IsOutermost[Index];
    Sum.SelfChance += Node.Chance;
    if (IsOutermost[Index]) {
      Sum.TotalSampled |= Node.TotalSampled;
      Sum.TotalChance += Margins[Index];
    }
  }
  for (Metric Which : Tree.metrics()) {
    std::vector<uint64_t> Below = Tree.totals(Which);
    for (NodeId Node = 1; Node < Tree.size(); ++Node) {
      Totals::Amount &Sum = Result[Tree.Nodes[Node].Callee].Amounts.edit(Which);
      Sum.Self += Tree.self(Which, Node);
      Sum.Total += IsOutermost[Node] ? Below[Node] : 0;
    }
  }
  // A call's measured time holds the overhead that totals are free of.
  for (Totals &Sum : Result)
    Sum.LongestNs = std::min(Sum.LongestNs, Sum.total(Metric::Time));
  return Result;
}

std::vector<EdgeTotals> totalsByEdge(const CallTree &Tree, size_t Labels) {
  std::vector<EdgeTotals> Edges;
  DenseMap<std::pair<Label, Label>, uint32_t> Index;
  auto EdgeOf = [&](NodeId Caller, NodeId Callee) {
    assert(Callee != RootNode && "nothing calls the root");
    std::pair Ends(Tree.Nodes[Caller].Callee, Tree.Nodes[Callee].Callee);
    auto [Slot, IsNew] = Index.try_emplace(Ends, Edges.size());
    if (IsNew)
      Edges.push_back({Ends.first, Ends.second, 0, {}, {}});
    return Slot->second;
  };

  for (const CrossCall &Call : Tree.CrossCalls)
    Edges[EdgeOf(Call.Caller, Call.Callee)].Calls += Call.Calls;
  std::vector<bool> IsOutermost = outermostCalls(Tree, Labels);
  std::vector<Margin> Margins = totalMargins(Tree);
  std::vector<uint32_t> EdgeInto(Tree.size());
  for (auto [Node, FromElsewhere] : enumerate(Tree.crossCallsInto())) {
    if (Node == RootNode)
      continue;
    EdgeInto[Node] = EdgeOf(Tree.Nodes[Node].Parent, Node);
    EdgeTotals &Edge = Edges[EdgeInto[Node]];
    Edge.Calls += lessOrZero(Tree.calls(Node), FromElsewhere);
    if (IsOutermost[Node]) {
      Edge.Sampled |= Tree.Nodes[Node].TotalSampled;
      Edge.Chance += Margins[Node];
    }
  }
  for (Metric Which : Tree.metrics())
    for (auto [Node, Below] : enumerate(Tree.totals(Which)))
      if (IsOutermost[Node])
        Edges[EdgeInto[Node]].Total.edit(Which) += Below;

  erase_if(Edges, [&](const EdgeTotals &Edge) {
    for (Metric Which : Tree.metrics().without({Metric::Calls}))
      if (Edge.Total[Which])
        return false;
    return !Edge.Calls;
  });
  std::sort(Edges.begin(), Edges.end(), [](const auto &A, const auto &B) {
    return std::tie(A.Caller, A.Callee) < std::tie(B.Caller, B.Callee);
  });
  return Edges;
}

static uint64_t figureFor(SortKey Key, Metric Which, const Totals &Figures) {
  switch (Key) {
  case SortKey::Self:
    return Figures.self(Which);
  case SortKey::Total:
    return Figures.total(Which);
  case SortKey::Calls:
    return Figures.calls();
  case SortKey::PerCall:
    return Figures.calls() ? Figures.total(Which) / Figures.calls() : 0;
  case SortKey::Longest:
    return Figures.LongestNs;
  case SortKey::Name:
    break;
  }
  return 0;
}

bool ranksBefore(SortKey Key, Metric Which, const Totals &A, StringRef NameOfA,
                 const Totals &B, StringRef NameOfB) {
  if (Key == SortKey::Name)
    return NameOfA < NameOfB;
  return std::tuple(figureFor(Key, Which, B), B.total(Which), B.calls(),
                    NameOfA) < std::tuple(figureFor(Key, Which, A),
                                          A.total(Which), A.calls(), NameOfB);
}

std::vector<Label> rankRows(const View &Shown, ArrayRef<Totals> Figures,
                            SortKey Key, uint64_t Least) {
  assert(Figures.size() == Shown.rows().size() && "figures are indexed by row");
  ArrayRef<Row> Rows = Shown.rows();
  Metric Which = Shown.metric();
  std::vector<Label> Ranked;
  for (Label Index = 0; Index < Rows.size(); ++Index)
    if (!Figures[Index].isEmpty(Which) && Figures[Index].total(Which) >= Least)
      Ranked.push_back(Index);
  std::sort(Ranked.begin(), Ranked.end(), [&](Label A, Label B) {
    return ranksBefore(Key, Which, Figures[A], Rows[A].Name, Figures[B],
                       Rows[B].Name);
  });
  return Ranked;
}

uint64_t percentOf(double Percent, uint64_t Whole) {
  double Part = static_cast<double>(Whole) * Percent / 100;
  return Part < static_cast<double>(Whole) ? static_cast<uint64_t>(Part)
                                           : Whole;
}

} // namespace ppprofiler
