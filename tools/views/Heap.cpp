// The heap's peak, leaks and allocations, by call path.

#include "views/Views.h"

#include "support/Ranking.h"
#include "support/Text.h"

using namespace llvm;

namespace ppprofiler {

static void printPaths(Screen &Out, const View &Shown, const CallTree &Tree,
                       Metric Which, StringRef Heading, size_t MostRows) {
  std::vector<NodeId> Nodes;
  for (NodeId Node = 1; Node < Tree.size(); ++Node)
    if (Tree.self(Which, Node))
      Nodes.push_back(Node);
  if (Nodes.empty())
    return;
  rankBy(Nodes, [&](NodeId Node) { return Tree.self(Which, Node); });

  bool IsCount = Which == Metric::Allocations;
  Table Paths{{"share"},
              {describe(Which).Name},
              {IsCount ? "bytes" : "allocations", Table::Extra},
              {Heading, Table::Name},
              {"location", Table::Remark}};
  uint64_t Whole = Tree.sum(Which);
  Metric Beside = IsCount ? Metric::Allocated : Metric::Allocations;
  for (NodeId Node : ArrayRef(Nodes).take_front(MostRows)) {
    OutlineLine Line = {Node, Node};
    while (Tree.Nodes[Line.First].Parent != RootNode)
      Line.First = Tree.Nodes[Line.First].Parent;
    Paths.add({formatPercent(Tree.self(Which, Node), Whole),
               formatFigure(Which, Tree.self(Which, Node)),
               formatFigure(Beside, Tree.self(Beside, Node)),
               outlineCells(Out, Shown, Tree, Line).front(),
               {locationOf(*Shown.rows()[Tree.Nodes[Node].Callee].Source),
                Style::Faint}});
  }
  Out.endLine();
  Paths.print(Out);
}

void printHeap(Screen &Out, const View &Shown, size_t MostRows) {
  printHeader(Out, Shown);
  CallTree Tree = Shown.tree();
  auto Sum = [&](Metric Which) { return formatFigure(Which, Tree.sum(Which)); };
  Out.paragraph(
      "Heap: peak " + Sum(Metric::Peak) + ", not freed " + Sum(Metric::Leaked) +
      ", " + countOf(Tree.sum(Metric::Allocations), "allocation") + " of " +
      Sum(Metric::Allocated) + ", " + Sum(Metric::ShortLived) + " short-lived");
  if (Shown.profile().Processes.size() > 1)
    Out.paragraph("The peak is the sum of each process's own.", Style::Faint);
  printPaths(Out, Shown, Tree, Metric::Peak, "held at the peak", MostRows);
  printPaths(Out, Shown, Tree, Metric::Leaked, "not freed", MostRows);
  printPaths(Out, Shown, Tree, Metric::Allocations, "allocated most often",
             MostRows);
  printPaths(Out, Shown, Tree, Metric::ShortLived,
             "freed before the next allocation", MostRows);
}

} // namespace ppprofiler
