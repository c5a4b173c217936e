#include "compare/Timing.h"

#include "support/Ranking.h"
#include "llvm/ADT/MapVector.h"

using namespace llvm;

namespace ppprofiler {

static bool hasChangedLoop(const PathChange &Own) {
  return any_of(Own.Sites, [](const SiteChange &One) {
    return One.Where.Place->Kind == SiteKind::Loop && One.Count.size();
  });
}

/// Whether polling more or less often can explain the count. It cannot explain
/// a busy site that is new, unless the base never had to wait.
static bool followsWaits(const Change &Count, const Change &Waits) {
  constexpr uint64_t MostForEachWait = 4;
  return Count.size() && (Count.Base || !Waits.Base ||
                          Count.size() / MostForEachWait <= Waits.size());
}

/// Keeps only the sites that Waits do not explain.
static void leaveOut(PathChange &Own, const Change &Waits) {
  erase_if(Own.Sites, [&](const SiteChange &One) {
    return One.Where.Place->mayWait() || followsWaits(One.Count, Waits);
  });
  Own.Self = {};
  for (const SiteChange &One : Own.Sites)
    Own.Self += One.Amount;
}

std::vector<Polling> leaveOutPolling(PathChanges &Paths) {
  MapVector<const Site *, Polling> Found;
  // Those that changed, in a node and in what it calls outside a changed loop.
  std::vector<Change> Waits(Paths.Nodes.size());
  for (NodeId Node = Paths.Tree.size() - 1; Node != RootNode; --Node) {
    const PathChange &Own = Paths.Nodes[Node];
    for (const SiteChange &One : Own.Sites) {
      if (!One.Where.Place->mayWait() || !One.Count.size())
        continue;
      Waits[Node] += One.Count;
      Found.insert({One.Where.Place, {One.Where, {}}}).first->second.Count +=
          One.Count;
    }
    // The loop that polls is in a caller.
    if (Own.Calls.size())
      Waits[Paths.parentOf(Node)] += Waits[Node];
  }

  std::vector<bool> Polls(Paths.Nodes.size());
  for (NodeId Node = 1; Node < Paths.Tree.size(); ++Node) {
    PathChange &Own = Paths.Nodes[Node];
    NodeId Parent = Paths.parentOf(Node);
    if (Polls[Parent] && followsWaits(Own.Calls, Waits[Parent])) {
      Waits[Node] = Waits[Parent];
      Polls[Node] = true;
    } else if (Waits[Node].Base || Waits[Node].New) {
      Polls[Node] = hasChangedLoop(Own);
    } else {
      continue;
    }
    if (Polls[Node]) {
      leaveOut(Own, Waits[Node]);
      continue;
    }
    // A wait that may or may not be needed.
    for (const SiteChange &One : Own.Sites)
      if (One.Where.Place->mayWait())
        for (bool IsNew : {false, true})
          Own.Self[IsNew] = lessOrZero(Own.Self[IsNew], One.Amount[IsNew]);
    erase_if(Own.Sites,
             [](const SiteChange &One) { return One.Where.Place->mayWait(); });
  }

  std::vector<Polling> Result;
  append_range(Result, make_second_range(Found));
  rankBy(Result, [](const Polling &One) { return One.Count.size(); });
  return Result;
}

void cancelMovesBetweenThreads(PathChanges &Paths) {
  std::vector<NodeId> Top(Paths.Nodes.size());
  DenseMap<std::pair<NodeId, Label>, Change> UnderTop;
  for (NodeId Node = 1; Node < Paths.Tree.size(); ++Node) {
    NodeId Parent = Paths.parentOf(Node);
    Top[Node] = Parent == RootNode ? Node : Top[Parent];
    UnderTop[{Top[Node], Paths.rowOf(Node)}] += Paths.Nodes[Node].Self;
  }
  struct Moves {
    uint64_t Gained = 0;
    uint64_t Lost = 0;
  };
  DenseMap<Label, Moves> ByRow;
  for (const auto &[Where, Sum] : UnderTop) {
    ByRow[Where.second].Gained += Sum.rise();
    ByRow[Where.second].Lost += Sum.drop();
  }
  // The base is rewritten as if its tasks had gone to the new side's threads.
  for (NodeId Node = 1; Node < Paths.Tree.size(); ++Node) {
    const auto [Gained, Lost] = ByRow[Paths.rowOf(Node)];
    const Change &Sum = UnderTop[{Top[Node], Paths.rowOf(Node)}];
    uint64_t Moved =
        shareOf(std::min(Gained, Lost), Sum.size(), Sum.grew() ? Gained : Lost);
    Change &Self = Paths.Nodes[Node].Self;
    if (Sum.grew())
      Self.Base += shareOf(Moved, Self.New, Sum.New);
    else
      Self.Base -= shareOf(Moved, Self.Base, Sum.Base);
  }
}

} // namespace ppprofiler
