#include "compare/CountChanges.h"

#include "analysis/Totals.h"

using namespace llvm;

namespace ppprofiler {

/// A call with its arguments and frame, and the optimisations that it prevents.
static constexpr uint64_t WorkOfACall = 40;

/// Whether it calls a small member that the C++ library has both in its headers
/// and compiled, so that inlining decides whether there is a library call.
static bool callsInlineMember(const Site &Place) {
  StringRef Symbol = Place.Symbol;
  if (!Symbol.starts_with("_ZNSt") && !Symbol.starts_with("_ZNKSt"))
    return false;
  std::optional<SymbolParts> Parts = parseSymbol(Symbol);
  return Parts && (Parts->Role == SymbolParts::Kind::Move ||
                   Parts->Role == SymbolParts::Kind::Destructor ||
                   (Parts->IsConst && Parts->Parameters == "()"));
}

/// Whether more iterations, library calls or bytes may explain a node's rise.
static bool didMoreOfAnything(const PathChange &Own) {
  return any_of(Own.Sites, [&](const SiteChange &One) {
    // Inlining lets the optimiser peel and rotate loops in other ways.
    return One.Where.Place->Kind != SiteKind::Call &&
           (One.Count.rise() > One.Count.Base / 10 ||
            One.Bytes.rise() > One.Bytes.Base / 10) &&
           std::max(One.Amount.rise(), One.Count.rise() * WorkOfACall) >=
               Own.Self.rise() / 4 &&
           !callsInlineMember(*One.Where.Place);
  });
}

/// Whether the node may be of a function that leaves none where it is inlined.
static bool isTrivialLeaf(const PathChange &Own) {
  return Own.Self.New <= Own.Calls.New * WorkOfACall &&
         all_of(Own.Sites, [](const SiteChange &One) {
           return One.Where.Place->Kind == SiteKind::LibraryCall;
         });
}

/// Inlining changes how many instructions the same source takes. It shows as a
/// call site that came or went, while its callee ran as before or is folded.
/// There, a rise is forgiven unless a count grew with it.
static void forgiveInlining(PathChanges &Paths, const View &Shown) {
  DenseMap<std::pair<NodeId, Label>, NodeId> Children;
  for (NodeId Node = 1; Node < Paths.Tree.size(); ++Node)
    Children[{Paths.parentOf(Node), Paths.rowOf(Node)}] = Node;
  // Those from its parent that are not inlined.
  std::vector<Change> MachineCalls(Paths.Nodes.size());
  std::vector<bool> DidNoMore(Paths.Nodes.size());
  for (NodeId Node = 1; Node < Paths.Tree.size(); ++Node) {
    PathChange &Own = Paths.Nodes[Node];
    Change Made;
    for (const SiteChange &One : Own.Sites) {
      if (One.Count.size() && callsInlineMember(*One.Where.Place))
        Made += One.Count;
      if (!One.Where.Place->isMachineCall())
        continue;
      NodeId Child = Children.lookup({Node, One.Where.callee(Shown)});
      if (Child)
        MachineCalls[Child] += One.Count;
      if (Child ? !Paths.Nodes[Child].Calls.size() : One.CallsFolded)
        Made += One.Count;
    }
    if (didMoreOfAnything(Own))
      continue;
    DidNoMore[Node] = true;
    uint64_t Forgiven = Made.size() * WorkOfACall;
    uint64_t Flipped = MachineCalls[Node].size();
    if (Flipped && !Own.Calls.size())
      Forgiven += Flipped * WorkOfACall +
                  shareOf(Own.Self.Base, Flipped, Own.Calls.Base);
    else if (DidNoMore[Paths.parentOf(Node)] && isTrivialLeaf(Own) &&
             Paths.Nodes[Paths.parentOf(Node)].Self.drop())
      Forgiven += Own.Calls.rise() * WorkOfACall;
    Own.Self.New -= std::min(Own.Self.rise(), Forgiven);
  }
}

/// For each node, how much of its rise its callers lost: in their own code, and
/// in the callees that it now calls for them.
static std::vector<uint64_t> takenFromCallers(const PathChanges &Paths,
                                              ArrayRef<Change> Totals) {
  size_t Size = Paths.Nodes.size();
  std::vector<uint64_t> Rises(Size);
  DenseMap<std::pair<NodeId, Label>, uint64_t> Drops;
  for (NodeId Node = 1; Node < Size; ++Node) {
    Rises[Node] += Paths.Nodes[Node].Self.rise();
    Rises[Paths.parentOf(Node)] += Totals[Node].rise();
    if (Totals[Node].drop())
      Drops[{Paths.parentOf(Node), Paths.rowOf(Node)}] = Totals[Node].drop();
  }
  std::vector<uint64_t> Code(Size);
  std::vector<uint64_t> Taken(Size);
  for (NodeId Node = 1; Node < Size; ++Node) {
    NodeId Parent = Paths.parentOf(Node);
    uint64_t Rise = Totals[Node].rise();
    uint64_t Freed = Code[Parent] + Paths.Nodes[Parent].Self.drop();
    Taken[Node] = Code[Node] =
        std::min(Rise, shareOf(Freed, Rise, Rises[Parent]));
    auto Lost = Drops.find({Paths.parentOf(Parent), Paths.rowOf(Node)});
    if (Parent == RootNode || Lost == Drops.end())
      continue;
    uint64_t Moved = std::min(Rise, Lost->second);
    Lost->second -= Moved;
    Taken[Parent] = std::min(Taken[Parent] + Moved, Totals[Parent].rise());
  }
  return Taken;
}

CountChanges findGrowth(PathChanges Paths, const View &Shown, Metric Which) {
  assert(CountedMetrics.contains(Which) && "only counted metrics have sites");
  CountChanges Result;
  Result.Measure = Which;
  Result.LeftOut = leaveOutPolling(Paths);
  cancelMovesBetweenThreads(Paths);
  std::vector<Change> Stated = Paths.totals();
  if (Which == Metric::Work)
    forgiveInlining(Paths, Shown);
  std::vector<Change> Totals = Paths.totals();
  std::vector<uint64_t> Taken = takenFromCallers(Paths, Totals);
  Result.Whole = {Stated[RootNode], Totals[RootNode].rise()};

  size_t Rows = Shown.rows().size();
  Result.Functions.resize(Rows);
  std::vector<Change> Net(Rows);
  std::vector<BaseAndNew<bool>> Ran(Rows);
  std::vector<uint64_t> Grown(Totals.size());
  std::vector<bool> IsOutermost = outermostCalls(Paths.Tree, Rows);
  for (NodeId Node = 1; Node < Paths.Tree.size(); ++Node) {
    Label Row = Paths.rowOf(Node);
    const PathChange &Own = Paths.Nodes[Node];
    assert(Taken[Node] <= Totals[Node].rise() &&
           "no more moved into a node than it gained");
    Grown[Node] = Totals[Node].rise() - Taken[Node];
    // A forked child has work in calls that it never made.
    Ran[Row].Base |= Own.Calls.Base || Stated[Node].Base;
    Ran[Row].New |= Own.Calls.New || Stated[Node].New;
    if (!IsOutermost[Node])
      continue;
    Result.Functions[Row].Total += Stated[Node];
    Net[Row] += {{Totals[Node].Base, Totals[Node].New - Taken[Node]}};
  }
  for (auto [Own, Sum, Sides] : zip(Result.Functions, Net, Ran))
    Own = Sides.Base && Sides.New ? NetGrowth{Own.Total, Sum.rise()}
                                  : NetGrowth();
  Result.Causes = findLineCauses(Paths, Grown, Shown);
  return Result;
}

} // namespace ppprofiler
