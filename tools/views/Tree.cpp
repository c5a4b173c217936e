// Call paths as an indented tree.

#include "views/Views.h"

#include "support/Text.h"

using namespace llvm;

namespace ppprofiler {

/// Continues says, for each level above, whether it has more lines to come.
static std::string indentOf(const Screen &Out, const OutlineLine &Line,
                            const std::vector<bool> &Continues) {
  if (!Line.Depth)
    return {};
  std::string Indent;
  // A number stands for the levels that would leave no room for the name.
  size_t MostLevels = std::max<size_t>(lessOrZero(Out.Width, 64) / 2, 6);
  size_t Skipped =
      Out.FitsNames ? (Line.Depth - 1) / MostLevels * MostLevels : 0;
  if (Skipped)
    Indent = "+" + std::to_string(Skipped) + " ";
  StringRef Bar = Out.HasUnicode ? "\u2502 " : "| ";
  for (size_t Level = Skipped + 1; Level < Line.Depth; ++Level)
    Indent += Continues[Level] ? Bar : "  ";
  if (Line.IsLastSibling)
    return Indent + (Out.HasUnicode ? "\u2514 " : "` ");
  return Indent + (Out.HasUnicode ? "\u251c " : "+ ");
}

std::vector<Cell> outlineCells(const Screen &Out, const View &Shown,
                               const CallTree &Tree,
                               ArrayRef<OutlineLine> Lines) {
  auto NameOf = [&](NodeId Node) {
    return Shown.rows()[Tree.Nodes[Node].Callee].Name;
  };
  std::vector<Cell> Cells;
  std::vector<bool> Continues;
  for (const OutlineLine &Line : Lines) {
    Continues.resize(Line.Depth);
    Cell &Name = Cells.emplace_back(NameOf(Line.Last));
    Name.Indent = indentOf(Out, Line, Continues);
    Continues.push_back(!Line.IsLastSibling);
    for (NodeId Node = Line.Last; Node != Line.First;) {
      Node = Tree.Nodes[Node].Parent;
      Name.Callers.push_back(NameOf(Node));
    }
    std::reverse(Name.Callers.begin(), Name.Callers.end());
  }
  return Cells;
}

void printTree(Screen &Out, const View &Shown, const ListOptions &Options) {
  printHeader(Out, Shown);
  Out.endLine();
  CallTree Tree = Shown.tree();
  std::vector<uint64_t> TotalNs = Tree.totalNs();
  std::vector<uint64_t> CallsBelow = Tree.subtreeSums(&CallNode::Calls);
  auto FiguresOf = [&](NodeId Index) {
    const CallNode &Node = Tree.Nodes[Index];
    return Totals{Node.Calls, Node.SelfNs, TotalNs[Index], Node.LongestNs};
  };
  auto RowOf = [&](NodeId Node) -> const Row & {
    return Shown.rows()[Tree.Nodes[Node].Callee];
  };
  ChildIndex Children(Tree);
  Children.sortSiblings([&](NodeId A, NodeId B) {
    return ranksBefore(Options.Key, FiguresOf(A), RowOf(A).Name, FiguresOf(B),
                       RowOf(B).Name);
  });

  uint64_t LeastNs = percentOf(Options.MinPercent, TotalNs[RootNode]);
  uint64_t Pruned = 0;
  std::vector<OutlineLine> Lines = outline(Children, [&](NodeId Node) {
    if (!TotalNs[Node] && !CallsBelow[Node])
      return false;
    Pruned += TotalNs[Node] < LeastNs;
    return TotalNs[Node] >= LeastNs;
  });

  Table Paths{{"total%"},
              {"total"},
              {"self"},
              {"calls"},
              {"function", Table::Name},
              {"location", Table::Remark}};
  std::vector<Cell> Names = outlineCells(Out, Shown, Tree, Lines);
  for (auto [Line, Name] : zip(Lines, Names)) {
    const CallNode &Node = Tree.Nodes[Line.Last];
    if (Node.SelfNs >= TotalNs[RootNode] / 10 && Node.SelfNs)
      Name.Look = Style::Hot;
    Paths.add({formatPercent(TotalNs[Line.Last], TotalNs[RootNode]),
               timeText(TotalNs[Line.Last], Node.TotalSampled),
               timeText(Node.SelfNs, Node.SelfSampled),
               formatCount(Node.Calls),
               std::move(Name),
               {locationOf(*RowOf(Line.Last).Source), Style::Faint}});
  }
  Paths.print(Out);
  if (Pruned)
    Out.paragraph("Not shown: " + countOf(Pruned, "subtree") + " under " +
                      formatDuration(LeastNs) + " (--min-percent=0)",
                  Style::Faint);
}

} // namespace ppprofiler
