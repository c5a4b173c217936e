// Call paths as an indented tree.

#include "views/Views.h"

#include "support/Ranking.h"
#include "support/Text.h"
#include "views/SiteTable.h"
#include "llvm/ADT/DenseSet.h"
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

namespace {

/// Adds library calls, and the library functions inside them, to a tree as
/// leaves. Their figures are part of their parents' self figures.
class LibraryLeaves {
public:
  /// Below has the totals of Tree, and gains those of the leaves. Leaves with
  /// less than Least are left out.
  LibraryLeaves(const View &Shown, CallTree &Tree, std::vector<uint64_t> &Below,
                uint64_t Least)
      : Shown(Shown), Tree(Tree), Below(Below), Least(Least) {
    addSpots();
    addCalls();
  }

  bool contains(NodeId Node) const { return Node >= First; }
  /// For the labels past the view's rows.
  ArrayRef<std::string> names() const { return Names; }
  std::vector<Cell> cellsOf(NodeId Node, Cell Name) const;

private:
  struct Leaf {
    /// The line of a call, or the module of a function.
    std::string Location;
    Margin Chance;
  };

  NodeId leafOf(NodeId Parent, const std::string &Name);
  void addSpots();
  void addCalls();

  const View &Shown;
  CallTree &Tree;
  std::vector<uint64_t> &Below;
  uint64_t Least;
  Metric Which = Shown.metric();
  NodeId First = Tree.size();
  std::vector<Leaf> Leaves;
  std::vector<std::string> Names;
  std::map<std::pair<NodeId, std::string>, NodeId> ByName;
};

} // namespace

NodeId LibraryLeaves::leafOf(NodeId Parent, const std::string &Name) {
  NodeId &Node = ByName[{Parent, Name}];
  if (!Node) {
    Node = Tree.add(Parent, Shown.rows().size() + Leaves.size());
    Below.push_back(0);
    Leaves.emplace_back();
    Names.push_back("[" + Name + "]");
  }
  return Node;
}

void LibraryLeaves::addSpots() {
  for (const SpotTime &Own : Tree.Spots) {
    uint64_t Figure = Own.Figures.figureOf(Which);
    if (!Figure || Below[Own.Node] < Least)
      continue;
    const Site &Spot = Shown.profile().Sites[Own.Site];
    NodeId Node = Own.Node;
    for (const std::string &Name : libraryNamesOf(Shown, Spot)) {
      Node = leafOf(Node, Name);
      Below[Node] += Figure;
      Leaves[Node - First].Chance += Own.Figures.Chance;
    }
    if (Spot.Inside)
      Leaves[Node - First].Location = baseName(Spot.Inside->Module);
  }
}

void LibraryLeaves::addCalls() {
  for (const auto &[Where, Own] : libraryCallsOf(
           Shown, Tree, [&](NodeId Node) { return Below[Node] >= Least; })) {
    NodeId Parent = Where.first;
    std::string Name = siteName(Shown, *Own.Place);
    uint64_t WaitNs =
        Which == Metric::Time ? Tree.self(Metric::Wait, Parent) : 0;
    bool IsSeen = ByName.count({Parent, Name});
    // A sampled path of the light level has the time of calls, but no count.
    if (!IsSeen && !Own.Figures.Count)
      continue;
    if (!IsSeen &&
        weightOf(Own, Which, lessOrZero(Tree.self(Which, Parent), WaitNs),
                 Tree.self(Metric::Work, Parent)) < Least)
      continue;
    NodeId Node = leafOf(Parent, Name);
    Tree.edit(Metric::Calls, Node) += Own.Figures.Count;
    Leaves[Node - First].Location = Own.At.text();
    if (!IsSeen || !SpotMetrics.contains(Which))
      Below[Node] += Own.figureOf(Which);
  }
}

std::vector<Cell> LibraryLeaves::cellsOf(NodeId Node, Cell Name) const {
  const Leaf &Own = Leaves[Node - First];
  uint64_t Figure = Below[Node];
  uint64_t Error = errorOf(Which, Own.Chance);
  return {Figure ? formatPercent(Figure, Below[RootNode], Error) : "",
          Figure ? figureText(Which, Figure, SpotMetrics, 0, Error) : "",
          "",
          Tree.calls(Node) ? formatCount(Tree.calls(Node)) : "",
          std::move(Name),
          {Own.Location, Style::Faint}};
}

/// The nodes among Lines that also hold the calls of other paths.
static DenseSet<NodeId> sharedNodes(const CallTree &Tree,
                                    ArrayRef<OutlineLine> Lines) {
  DenseSet<NodeId> Shown;
  for (const OutlineLine &Line : Lines)
    Shown.insert(Line.Last);
  DenseSet<NodeId> Shared;
  for (const CrossCall &Call : Tree.CrossCalls) {
    if (!Shown.contains(Call.Callee) || Shared.contains(Call.Callee))
      continue;
    NodeId Above = Call.Caller;
    while (Above > Call.Callee)
      Above = Tree.Nodes[Above].Parent;
    if (Above != Call.Callee)
      Shared.insert(Call.Callee);
  }
  return Shared;
}

void printTree(Screen &Out, const View &Shown, const ListOptions &Options) {
  printHeader(Out, Shown);
  Out.endLine();
  CallTree Tree = Shown.tree();
  Metric Which = Shown.metric();
  std::vector<uint64_t> Below = Tree.totals(Which);
  std::vector<uint64_t> CallsBelow = Tree.totals(Metric::Calls);
  uint64_t Least = percentOf(Options.MinPercent, Below[RootNode]);

  std::vector<Margin> Margins = totalMargins(Tree);
  LibraryLeaves Leaves(Shown, Tree, Below, Least);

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
    return nameOf(Shown, Leaves.names(), Tree.Nodes[Node].Callee);
  };
  ChildIndex Children(Tree);
  Children.sortSiblings([&](NodeId A, NodeId B) {
    return ranksBefore(Options.Key, Which, FiguresOf(A), NameOf(A),
                       FiguresOf(B), NameOf(B));
  });

  uint64_t Pruned = 0;
  std::vector<OutlineLine> Lines = outline(Children, [&](NodeId Node) {
    // A call without a figure is there for its share of the work.
    if (Leaves.contains(Node))
      return !Below[Node] || Below[Node] >= Least;
    if (!Below[Node] && !CallsBelow[Node])
      return false;
    Pruned += Below[Node] < Least;
    return Below[Node] >= Least;
  });

  bool HasCounts = Shown.profile().hasCounts();
  Table Paths{{"total%"},
              {"total"},
              {"self"},
              {HasCounts ? "calls" : ""},
              {"function", Table::Name},
              {"location", Table::Remark}};
  std::vector<Cell> Names =
      outlineCells(Out, Shown, Tree, Lines, Leaves.names());
  DenseSet<NodeId> Shared = sharedNodes(Tree, Lines);
  for (auto [Line, Name] : zip(Lines, Names)) {
    if (Leaves.contains(Line.Last)) {
      Paths.add(Leaves.cellsOf(Line.Last, std::move(Name)));
      continue;
    }
    const CallNode &Node = Tree.Nodes[Line.Last];
    uint64_t Self = Tree.self(Which, Line.Last);
    if (Self >= Below[RootNode] / 10 && Self)
      Name.Look = Style::Hot;
    if (Shared.contains(Line.Last))
      Name.Indent += "* ";
    uint64_t Error = errorOf(Which, Margins[Line.Last]);
    Paths.add({formatPercent(Below[Line.Last], Below[RootNode], Error),
               figureText(Which, Below[Line.Last], Node.TotalSampled,
                          Tree.calls(Line.Last), Error),
               figureText(Which, Self,
                          Node.hasEstimatedCounts() ? Node.TotalSampled
                                                    : Node.SelfSampled,
                          Tree.calls(Line.Last), errorOf(Which, Node.Chance)),
               !HasCounts ? ""
                          : figureText(Metric::Calls, Tree.calls(Line.Last),
                                       Node.hasEstimatedCounts()
                                           ? MetricSet{Metric::Calls}
                                           : MetricSet()),
               std::move(Name),
               {locationOf(*RowOf(Line.Last).Source), Style::Faint}});
  }
  Paths.print(Out);
  if (any_of(Lines, [&](const OutlineLine &Line) {
        return Leaves.contains(Line.Last);
      }))
    Out.paragraph("[Brackets] mark a library call, which is included in its "
                  "caller's self.",
                  Style::Faint);
  if (!Shared.empty())
    Out.paragraph("* This subtree is shared with other call paths, so its "
                  "figures are upper bounds for this path.",
                  Style::Faint);
  if (Pruned)
    Out.paragraph("Not shown: " + countOf(Pruned, "subtree") + " under " +
                      formatFigure(Which, Least) + " (--min-percent=0)",
                  Style::Faint);
}

} // namespace ppprofiler
