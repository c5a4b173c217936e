#include "compare/CountChanges.h"

#include "analysis/Totals.h"

using namespace llvm;

namespace ppprofiler {

/// Arguments, the call, a frame and the return.
static constexpr uint64_t WorkOfACall = 16;

static bool didMoreOfAnything(const PathChange &Own) {
  return any_of(Own.Sites, [](const SiteChange &One) {
    return One.Where.Place->Kind != SiteKind::Call &&
           (One.Count.rise() > One.Count.Base / 50 ||
            One.Bytes.rise() > One.Bytes.Base / 50) &&
           One.Amount.rise();
  });
}

/// Forgives the cost of calls that had been inlined: their sites are new, while
/// the callees are called as before or have no node, and nothing else grew.
static void forgiveNewCalls(PathChanges &Paths, const View &Shown) {
  DenseMap<std::pair<NodeId, Label>, NodeId> Children;
  for (NodeId Node = 1; Node < Paths.Tree.size(); ++Node)
    Children[{Paths.parentOf(Node), Paths.rowOf(Node)}] = Node;
  std::vector<Change> Calls(Paths.Nodes.size());
  for (NodeId Node = 1; Node < Paths.Tree.size(); ++Node) {
    PathChange &Own = Paths.Nodes[Node];
    if (didMoreOfAnything(Own))
      continue;
    for (const SiteChange &One : Own.Sites) {
      if (!One.Where.Place->isMachineCall())
        continue;
      NodeId Child = Children.lookup({Node, One.Where.callee(Shown)});
      const Change &Entries = Paths.Nodes[Child].Calls;
      // A trivial function that is inlined has no node.
      if (Child && (!Entries.grew() || (!Entries.Base && Own.Self.drop()))) {
        Calls[Child] += One.Count;
        Calls[Node] += One.Count;
      } else if (One.CallsFolded) {
        Calls[Node] += One.Count;
      }
    }
    Own.Self.New -= std::min(Own.Self.rise(), Calls[Node].rise() * WorkOfACall);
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
  CountChanges Result;
  Result.Measure = Which;
  Result.LeftOut = leaveOutPolling(Paths);
  cancelMovesBetweenThreads(Paths);
  std::vector<Change> Stated = Paths.totals();
  if (Which == Metric::Work)
    forgiveNewCalls(Paths, Shown);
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
  Result.Causes = findLineCauses(Paths, Grown, Shown, Which);
  return Result;
}

} // namespace ppprofiler
