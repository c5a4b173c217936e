#include "compare/Alignment.h"

#include "llvm/ADT/MapVector.h"

using namespace llvm;

namespace ppprofiler {

/// The extension's limit on the size of a trivial function, which has no loop.
static constexpr uint64_t MostTrivialWork = 100;

namespace {

struct Side {
  Side(const CallTree &Tree, const View &Shown);

  const CallTree &Tree;
  ChildIndex Children;
  std::vector<bool> HasRow;
  /// By node.
  std::vector<bool> IsTrivial;
};

/// The nodes of either side that become one.
using Counterparts = BaseAndNew<SmallVector<NodeId, 1>>;

struct Callee {
  Counterparts Nodes;
  bool IsFolded = false;
};

} // namespace

Side::Side(const CallTree &Tree, const View &Shown)
    : Tree(Tree), Children(Tree), HasRow(Shown.rows().size()),
      IsTrivial(Tree.size(), true) {
  std::vector<uint64_t> InLibraries(Tree.size());
  for (const SiteCount &Own : Tree.Sites)
    if (Shown.profile().Sites[Own.Site].Kind == SiteKind::Loop)
      IsTrivial[Own.Node] = false;
    else
      InLibraries[Own.Node] += Own.Figures.Work;
  for (NodeId Node = 1; Node < Tree.size(); ++Node) {
    HasRow[Tree.Nodes[Node].Callee] = true;
    if (Tree.self(Metric::Work, Node) >
        InLibraries[Node] + Tree.calls(Node) * MostTrivialWork)
      IsTrivial[Node] = false;
  }
}

static bool mustFold(const BaseAndNew<Side> &Sides, Label Row,
                     const Counterparts &Nodes) {
  assert((!Nodes.Base.empty() || !Nodes.New.empty()) &&
         "one side has the callee");
  if (!Nodes.Base.empty() && !Nodes.New.empty())
    return false;
  bool IsNew = Nodes.Base.empty();
  return !Sides[!IsNew].HasRow[Row] || all_of(Nodes[IsNew], [&](NodeId Node) {
    return Sides[IsNew].IsTrivial[Node];
  });
}

/// Adds to Members the nodes that are folded into them. Returns their callees.
static SmallMapVector<Label, Callee, 4>
gatherCallees(const BaseAndNew<Side> &Sides, Counterparts &Members,
              bool MayFold) {
  SmallMapVector<Label, Callee, 4> Callees;
  BaseAndNew<size_t> Opened;
  while (Opened.Base < Members.Base.size() || Opened.New < Members.New.size()) {
    SmallVector<Label> Met;
    for (bool IsNew : {false, true})
      while (Opened[IsNew] < Members[IsNew].size())
        for (NodeId Child :
             Sides[IsNew].Children[Members[IsNew][Opened[IsNew]++]]) {
          Met.push_back(Sides[IsNew].Tree.Nodes[Child].Callee);
          Callees[Met.back()].Nodes[IsNew].push_back(Child);
        }
    for (Label Row : Met) {
      Callee &Own = Callees[Row];
      Own.IsFolded =
          Own.IsFolded || (MayFold && mustFold(Sides, Row, Own.Nodes));
      if (Own.IsFolded)
        for (bool IsNew : {false, true})
          append_range(Members[IsNew], std::exchange(Own.Nodes[IsNew], {}));
    }
  }
  return Callees;
}

Alignment alignPaths(const BaseAndNew<CallTree> &Trees, const View &Shown,
                     bool IsFlat) {
  Alignment Result;
  for (bool IsNew : {false, true})
    Result.Places[IsNew].resize(Trees[IsNew].size());
  if (IsFlat) {
    TreeMerger Merged;
    for (bool IsNew : {false, true})
      for (NodeId Node = 1; Node < Trees[IsNew].size(); ++Node)
        Result.Places[IsNew][Node] =
            Merged.child(RootNode, Trees[IsNew].Nodes[Node].Callee);
    Result.Tree = Merged.take();
    return Result;
  }

  BaseAndNew<Side> Sides{{Trees.Base, Shown}, {Trees.New, Shown}};
  SmallVector<NodeId, 1> Root{RootNode};
  std::vector<std::pair<NodeId, Counterparts>> Pending;
  Pending.emplace_back(RootNode, Counterparts{Root, Root});
  while (!Pending.empty()) {
    auto [Place, Members] = std::move(Pending.back());
    Pending.pop_back();
    for (auto &[Row, Own] : gatherCallees(Sides, Members, Place != RootNode))
      if (!Own.IsFolded)
        Pending.emplace_back(Result.Tree.add(Place, Row), std::move(Own.Nodes));
    for (bool IsNew : {false, true})
      for (NodeId Node : Members[IsNew])
        Result.Places[IsNew][Node] = Place;
  }
  return Result;
}

} // namespace ppprofiler
