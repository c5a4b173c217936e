#include "analysis/Totals.h"

#include <algorithm>
#include <tuple>

using namespace llvm;

namespace ppprofiler {

/// Tells Visit whether each node is the outermost call of its label.
static void walkCalls(const CallTree &Tree, size_t Labels,
                      function_ref<void(NodeId, bool)> Visit) {
  std::vector<uint32_t> OnPath(Labels);
  ChildIndex(Tree).walk(
      [&](NodeId Node) {
        Visit(Node, OnPath[Tree.Nodes[Node].Callee]++ == 0);
        return true;
      },
      [&](NodeId Node) { --OnPath[Tree.Nodes[Node].Callee]; });
}

std::vector<Totals> totalsByLabel(const CallTree &Tree, size_t Labels) {
  std::vector<Totals> Result(Labels);
  std::vector<uint64_t> TotalNs = Tree.totalNs();
  walkCalls(Tree, Labels, [&](NodeId Index, bool IsOutermost) {
    const CallNode &Node = Tree.Nodes[Index];
    Totals &Sum = Result[Node.Callee];
    Sum.Calls += Node.Calls;
    Sum.SelfNs += Node.SelfNs;
    Sum.LongestNs = std::max(Sum.LongestNs, Node.LongestNs);
    Sum.SelfSampled |= Node.SelfSampled;
    Sum.IsRecursive |= !IsOutermost;
    if (IsOutermost) {
      Sum.TotalNs += TotalNs[Index];
      Sum.TotalSampled |= Node.TotalSampled;
    }
  });
  // A call's measured time holds the overhead that totals are free of.
  for (Totals &Sum : Result)
    Sum.LongestNs = std::min(Sum.LongestNs, Sum.TotalNs);
  return Result;
}

std::vector<EdgeTotals> totalsByEdge(const CallTree &Tree, size_t Labels) {
  std::vector<EdgeTotals> Edges;
  DenseMap<std::pair<Label, Label>, size_t> Index;
  auto EdgeOf = [&](NodeId Caller, NodeId Callee) -> EdgeTotals & {
    std::pair Ends(Tree.Nodes[Caller].Callee, Tree.Nodes[Callee].Callee);
    auto [Slot, IsNew] = Index.try_emplace(Ends, Edges.size());
    if (IsNew)
      Edges.push_back({Ends.first, Ends.second});
    return Edges[Slot->second];
  };

  for (const CrossCall &Call : Tree.CrossCalls)
    EdgeOf(Call.Caller, Call.Callee).Calls += Call.Calls;
  std::vector<uint64_t> FromElsewhere = Tree.crossCallsInto();
  std::vector<uint64_t> TotalNs = Tree.totalNs();
  walkCalls(Tree, Labels, [&](NodeId Callee, bool IsOutermost) {
    const CallNode &Node = Tree.Nodes[Callee];
    EdgeTotals &Edge = EdgeOf(Node.Parent, Callee);
    Edge.Calls += lessOrZero(Node.Calls, FromElsewhere[Callee]);
    if (IsOutermost) {
      Edge.TotalNs += TotalNs[Callee];
      Edge.IsSampled |= Node.TotalSampled;
    }
  });

  erase_if(Edges,
           [](const EdgeTotals &Edge) { return !Edge.Calls && !Edge.TotalNs; });
  std::sort(Edges.begin(), Edges.end(), [](const auto &A, const auto &B) {
    return std::tie(A.Caller, A.Callee) < std::tie(B.Caller, B.Callee);
  });
  return Edges;
}

static uint64_t figureFor(SortKey Key, const Totals &Figures) {
  switch (Key) {
  case SortKey::Self:
    return Figures.SelfNs;
  case SortKey::Total:
    return Figures.TotalNs;
  case SortKey::Calls:
    return Figures.Calls;
  case SortKey::PerCall:
    return Figures.Calls ? Figures.TotalNs / Figures.Calls : 0;
  case SortKey::Longest:
    return Figures.LongestNs;
  case SortKey::Name:
    break;
  }
  return 0;
}

bool ranksBefore(SortKey Key, const Totals &A, StringRef NameOfA,
                 const Totals &B, StringRef NameOfB) {
  if (Key == SortKey::Name)
    return NameOfA < NameOfB;
  return std::tuple(figureFor(Key, B), B.TotalNs, B.Calls, NameOfA) <
         std::tuple(figureFor(Key, A), A.TotalNs, A.Calls, NameOfB);
}

std::vector<Label> rankRows(ArrayRef<Row> Rows, ArrayRef<Totals> Figures,
                            SortKey Key, uint64_t LeastNs) {
  std::vector<Label> Ranked;
  for (Label Index = 0; Index < Rows.size(); ++Index)
    if (!Figures[Index].isEmpty() && Figures[Index].TotalNs >= LeastNs)
      Ranked.push_back(Index);
  std::sort(Ranked.begin(), Ranked.end(), [&](Label A, Label B) {
    return ranksBefore(Key, Figures[A], Rows[A].Name, Figures[B], Rows[B].Name);
  });
  return Ranked;
}

uint64_t percentOf(double Percent, uint64_t Whole) {
  double Part = static_cast<double>(Whole) * Percent / 100;
  return Part < static_cast<double>(Whole) ? static_cast<uint64_t>(Part)
                                           : Whole;
}

} // namespace ppprofiler
