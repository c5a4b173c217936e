// Call paths as an indented tree.

#include "views/Views.h"

#include "support/Ranking.h"
#include "support/Text.h"
#include "views/SiteTable.h"
#include <map>

using namespace llvm;

namespace ppprofiler {

/// Continues says, for each depth above, whether it has more lines to come.
static std::string indentOf(const Screen &Out, const OutlineLine &Line,
                            const std::vector<bool> &Continues) {
  if (!Line.Depth)
    return {};
  std::string Indent;
  // A number stands for the ancestors that would leave no room for the name.
  size_t MostIndents = std::max<size_t>(lessOrZero(Out.Width, 64) / 2, 6);
  size_t Skipped =
      Out.FitsNames ? (Line.Depth - 1) / MostIndents * MostIndents : 0;
  if (Skipped)
    Indent = "+" + std::to_string(Skipped) + " ";
  StringRef Bar = Out.HasUnicode ? "\u2502 " : "| ";
  for (size_t Depth = Skipped + 1; Depth < Line.Depth; ++Depth)
    Indent += Continues[Depth] ? Bar : "  ";
  if (Line.IsLastSibling)
    return Indent + (Out.HasUnicode ? "\u2514 " : "` ");
  return Indent + (Out.HasUnicode ? "\u251c " : "+ ");
}

static const std::string &nameOf(const View &Shown,
                                 ArrayRef<std::string> MoreNames, Label Index) {
  size_t Rows = Shown.rows().size();
  return Index < Rows ? Shown.rows()[Index].Name : MoreNames[Index - Rows];
}

std::vector<Cell> outlineCells(const Screen &Out, const View &Shown,
                               const CallTree &Tree,
                               ArrayRef<OutlineLine> Lines,
                               ArrayRef<std::string> MoreNames) {
  auto NameOf = [&](NodeId Node) {
    return nameOf(Shown, MoreNames, Tree.Nodes[Node].Callee);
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

/// A node's calls of one library function, at the line that makes most of them.
static std::map<std::pair<NodeId, StringRef>, SiteTotals>
libraryCallsOf(const View &Shown, const CallTree &Tree,
               function_ref<bool(NodeId)> IsWanted) {
  std::vector<SiteCount> Wanted;
  for (const SiteCount &Own : Tree.Sites)
    if (IsWanted(Own.Node) &&
        Shown.profile().Sites[Own.Site].Kind == SiteKind::LibraryCall)
      Wanted.push_back(Own);
  rankBy(Wanted, [](const SiteCount &One) { return One.Figures.Count; });
  std::map<std::pair<NodeId, StringRef>, SiteTotals> Sums;
  for (const SiteCount &Own : Wanted) {
    SiteTotals One = locate(Shown, Tree, Own);
    if (auto [Known, IsNew] =
            Sums.try_emplace({Own.Node, One.Place->Symbol}, One);
        !IsNew)
      Known->second.Figures += One.Figures;
  }
  return Sums;
}

void printTree(Screen &Out, const View &Shown, const ListOptions &Options) {
  printHeader(Out, Shown);
  Out.endLine();
  CallTree Tree = Shown.tree();
  Metric Which = Shown.metric();
  std::vector<uint64_t> Below = Tree.totals(Which);
  std::vector<uint64_t> CallsBelow = Tree.totals(Metric::Calls);
  uint64_t Least = percentOf(Options.MinPercent, Below[RootNode]);

  // Library calls become leaves, whose figures their parents' self includes.
  NodeId FirstLeaf = Tree.size();
  std::vector<SiteTotals> Leaves;
  std::vector<std::string> LeafNames;
  for (const auto &[Where, Own] : libraryCallsOf(
           Shown, Tree, [&](NodeId Node) { return Below[Node] >= Least; })) {
    NodeId Parent = Where.first;
    uint64_t WaitNs =
        Which == Metric::Time ? Tree.self(Metric::Wait, Parent) : 0;
    if (weightOf(Own, Which, lessOrZero(Tree.self(Which, Parent), WaitNs),
                 Tree.self(Metric::Work, Parent)) < Least)
      continue;
    NodeId Leaf = Tree.add(Parent, Shown.rows().size() + Leaves.size());
    Tree.edit(Metric::Calls, Leaf) = Own.Figures.Count;
    Below.push_back(Own.figureOf(Which));
    Leaves.push_back(Own);
    LeafNames.push_back("[" + siteName(Shown, *Own.Place) + "]");
  }

  auto FiguresOf = [&](NodeId Index) {
    Totals Own;
    Own.Amounts.edit(Metric::Calls).Self = Tree.calls(Index);
    Own.Amounts.edit(Which) = {Tree.self(Which, Index), Below[Index]};
    Own.LongestNs = Tree.Nodes[Index].LongestNs;
    return Own;
  };
  auto RowOf = [&](NodeId Node) -> const Row & {
    return Shown.rows()[Tree.Nodes[Node].Callee];
  };
  auto NameOf = [&](NodeId Node) -> StringRef {
    return nameOf(Shown, LeafNames, Tree.Nodes[Node].Callee);
  };
  ChildIndex Children(Tree);
  Children.sortSiblings([&](NodeId A, NodeId B) {
    return ranksBefore(Options.Key, Which, FiguresOf(A), NameOf(A),
                       FiguresOf(B), NameOf(B));
  });

  uint64_t Pruned = 0;
  std::vector<OutlineLine> Lines = outline(Children, [&](NodeId Node) {
    if (Node >= FirstLeaf)
      return true;
    if (!Below[Node] && !CallsBelow[Node])
      return false;
    Pruned += Below[Node] < Least;
    return Below[Node] >= Least;
  });

  Table Paths{{"total%"},
              {"total"},
              {"self"},
              {"calls"},
              {"function", Table::Name},
              {"location", Table::Remark}};
  std::vector<Cell> Names = outlineCells(Out, Shown, Tree, Lines, LeafNames);
  for (auto [Line, Name] : zip(Lines, Names)) {
    if (Line.Last >= FirstLeaf) {
      const SiteTotals &Own = Leaves[Line.Last - FirstLeaf];
      uint64_t Figure = Below[Line.Last];
      Paths.add({Figure ? formatPercent(Figure, Below[RootNode]) : "",
                 Figure ? figureText(Which, Figure, {Metric::Time}) : "",
                 "",
                 formatCount(Own.Figures.Count),
                 std::move(Name),
                 {Own.At.text(), Style::Faint}});
      continue;
    }
    const CallNode &Node = Tree.Nodes[Line.Last];
    uint64_t Self = Tree.self(Which, Line.Last);
    if (Self >= Below[RootNode] / 10 && Self)
      Name.Look = Style::Hot;
    Paths.add({formatPercent(Below[Line.Last], Below[RootNode]),
               figureText(Which, Below[Line.Last], Node.TotalSampled,
                          Tree.calls(Line.Last)),
               figureText(Which, Self,
                          Node.hasEstimatedCounts() ? Node.TotalSampled
                                                    : Node.SelfSampled,
                          Tree.calls(Line.Last)),
               figureText(Metric::Calls, Tree.calls(Line.Last),
                          Node.hasEstimatedCounts() ? MetricSet{Metric::Calls}
                                                    : MetricSet()),
               std::move(Name),
               {locationOf(*RowOf(Line.Last).Source), Style::Faint}});
  }
  Paths.print(Out);
  if (!Leaves.empty())
    Out.paragraph("[A library call] is part of its caller's self.",
                  Style::Faint);
  if (Pruned)
    Out.paragraph("Not shown: " + countOf(Pruned, "subtree") + " under " +
                      formatFigure(Which, Least) + " (--min-percent=0)",
                  Style::Faint);
}

} // namespace ppprofiler
