#include "analysis/Outline.h"

#include <queue>

using namespace llvm;

namespace ppprofiler {

static void markLastSiblings(std::vector<OutlineLine> &Lines) {
  std::vector<bool> HasLaterSibling;
  for (OutlineLine &Line : reverse(Lines)) {
    HasLaterSibling.resize(Line.Depth + 1);
    Line.IsLastSibling = !HasLaterSibling[Line.Depth];
    HasLaterSibling[Line.Depth] = true;
  }
}

std::vector<OutlineLine> outline(const ChildIndex &Children,
                                 function_ref<bool(NodeId)> IsShown) {
  std::vector<OutlineLine> Lines;
  uint32_t Depth = 0;
  Children.walk(
      [&](NodeId Node) {
        if (!IsShown(Node))
          return false;
        Lines.push_back({Node, Node, Depth++});
        return true;
      },
      [&](NodeId) { --Depth; });
  markLastSiblings(Lines);
  return Lines;
}

std::vector<OutlineLine> hotPaths(const CallTree &Tree,
                                  ArrayRef<uint64_t> Totals, size_t MostLines,
                                  uint64_t Least) {
  assert(Totals.size() == Tree.size() && "totals are indexed by node");
  ChildIndex Children(Tree);
  auto Cheaper = [&](NodeId A, NodeId B) {
    return std::pair(Totals[A], B) < std::pair(Totals[B], A);
  };
  auto EndOfChain = [&](NodeId First) {
    uint64_t NearlyAll = Totals[First] - Totals[First] / 10;
    NodeId Last = First;
    while (!Children[Last].empty()) {
      NodeId Next = *max_element(Children[Last], Cheaper);
      if (Totals[Next] < NearlyAll || !Totals[Next])
        break;
      Last = Next;
    }
    return Last;
  };

  // A tree of the chosen lines, costliest first, whose labels index Chosen.
  CallTree OfLines;
  std::vector<OutlineLine> Chosen;
  DenseMap<NodeId, NodeId> LineEndingAt{{RootNode, RootNode}};
  std::priority_queue Next(Children[RootNode].begin(), Children[RootNode].end(),
                           Cheaper);
  while (!Next.empty() && Chosen.size() < MostLines &&
         Totals[Next.top()] >= Least) {
    NodeId First = Next.top();
    Next.pop();
    NodeId Last = EndOfChain(First);
    assert(LineEndingAt.contains(Tree.Nodes[First].Parent) &&
           "a line is chosen after the one above it");
    NodeId Above = LineEndingAt[Tree.Nodes[First].Parent];
    LineEndingAt[Last] = OfLines.add(Above, static_cast<Label>(Chosen.size()));
    Chosen.push_back({First, Last});
    for (NodeId Child : Children[Last])
      Next.push(Child);
  }

  std::vector<OutlineLine> Lines =
      outline(ChildIndex(OfLines), [](NodeId) { return true; });
  for (OutlineLine &Line : Lines) {
    const OutlineLine &Real = Chosen[OfLines.Nodes[Line.First].Callee];
    Line.First = Real.First;
    Line.Last = Real.Last;
  }
  return Lines;
}

} // namespace ppprofiler
