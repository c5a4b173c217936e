#include "compare/Timing.h"

#include "support/Ranking.h"
#include "llvm/ADT/MapVector.h"
#include <cmath>

using namespace llvm;

namespace ppprofiler {

/// Two counts agree if the smaller is this part of the larger.
static constexpr double Agreement = 0.9;
/// How many times one round may do a thing, where nothing tells that.
static constexpr double MostInARound = 4;
/// Fewer rounds than this say nothing of what one round does.
static constexpr uint64_t LeastRounds = 10;

namespace {

/// The part of each side's figure that is compared.
struct Share {
  BaseAndNew<double> Kept{1, 1};
  /// The greater side is cut by as much again, but never below the other.
  BaseAndNew<double> AtLeast{1, 1};

  /// The one that makes Count the same on both sides.
  static Share evening(const Change &Count, bool IsCertain) {
    Share Result;
    if (bool IsNew = Count.grew(); Count.size())
      (IsCertain ? Result.Kept : Result.AtLeast)[IsNew] =
          double(Count[!IsNew]) / double(Count[IsNew]);
    return Result;
  }

  bool isAll() const {
    return Kept.Base * Kept.New * AtLeast.Base * AtLeast.New == 1;
  }
  void operator*=(const Share &Other) {
    for (bool IsNew : {false, true}) {
      Kept[IsNew] *= Other.Kept[IsNew];
      AtLeast[IsNew] *= Other.AtLeast[IsNew];
    }
  }
  Change of(Change Figure) const {
    auto Part = [](uint64_t Whole, double Factor) {
      return Factor == 1 ? Whole
                         : wholePartOf(std::round(double(Whole) * Factor));
    };
    for (bool IsNew : {false, true})
      Figure[IsNew] = Part(Figure[IsNew], Kept[IsNew]);
    bool IsNew = Figure.grew();
    Figure[IsNew] =
        std::max(Figure[!IsNew], Part(Figure[IsNew], AtLeast[IsNew]));
    return Figure;
  }
};

/// The calls that may decide how often a loop goes round, where their counts
/// differ.
struct Ticks {
  Change Waits;
  Change Clocks;
};

struct TimedLoop {
  Change Rounds;
  /// Some rounds may have found nothing to do, so they are not all alike.
  bool MayIdle = false;
};

class RoundEvener {
public:
  RoundEvener(PathChanges &Paths, const View &Shown, ArrayRef<Change> Items)
      : Paths(Paths), Shown(Shown), Items(Items), Children(Paths.Tree),
        Below(Paths.Nodes.size()), Shares(Paths.Nodes.size()),
        IsInRegion(Paths.Nodes.size()) {}

  EvenedRounds run();

private:
  void countTicks();
  std::vector<TimedLoop> findLoops(NodeId Node) const;
  bool mayIdle(NodeId Node, const Change &Rounds, const Change &Waits) const;
  void evenOut(NodeId Node);
  void noteTicks(const PathChange &Own, bool WithClocks);

  PathChanges &Paths;
  const View &Shown;
  ArrayRef<Change> Items;
  ChildIndex Children;
  /// By node: its own, and those of the callees whose calls differ.
  std::vector<Ticks> Below;
  /// By node: what the loops above it leave of it.
  std::vector<Share> Shares;
  std::vector<bool> IsInRegion;
  MapVector<const Site *, Polling> Found;
  uint64_t Scaled = 0;
};

} // namespace

static double differenceOf(const Change &Count) {
  return double(Count.New) - double(Count.Base);
}

/// Whether Count changed by the same factor as Rounds.
static bool isInProportion(const Change &Count, const Change &Rounds) {
  if (!Count.Base || !Rounds.Base)
    return false;
  double Expected =
      differenceOf(Rounds) * double(Count.Base) / double(Rounds.Base);
  return std::abs(differenceOf(Count) - Expected) <=
         (1 - Agreement) * std::abs(Expected);
}

static bool isInEachRound(const Change &Count, const Change &Rounds) {
  return double(Count.Base) >= Agreement * double(Rounds.Base) &&
         double(Count.New) >= Agreement * double(Rounds.New);
}

/// Whether each added round added to Count, and no more than a round can.
static bool followsRounds(const Change &Count, const Change &Rounds) {
  bool Fewer = !Rounds.grew();
  double Usual = Rounds.size() >= LeastRounds && Rounds[Fewer]
                     ? double(Count[Fewer]) / double(Rounds[Fewer])
                     : 1;
  double Added = differenceOf(Count) / differenceOf(Rounds);
  return Added >= Agreement && Added <= MostInARound * std::max(Usual, 1.0);
}

/// What the loops leave of a call or a loop that ran so often.
static Share shareOfCount(const Change &Count, ArrayRef<TimedLoop> Loops) {
  if (!Count.size())
    return {};
  for (const auto &[Rounds, MayIdle] : Loops) {
    if (isInProportion(Count, Rounds))
      return Share::evening(MayIdle ? Count : Rounds, !MayIdle);
    if (!MayIdle && isInEachRound(Count, Rounds))
      return Share::evening(Rounds, /*IsCertain=*/true);
    // A call that is new in every round is no part of being idle.
    bool IsNewInAll = !Count.Base && Rounds.Base >= LeastRounds &&
                      double(Count.New) >= double(Rounds.New);
    if (MayIdle && followsRounds(Count, Rounds) && !IsNewInAll)
      return Share::evening(Count, /*IsCertain=*/false);
  }
  return {};
}

static void cut(LibraryTime &Time, const Share &Left) {
  Time.Ns = Left.of(Time.Ns);
  Time.Variance = Left.of(Left.of(Time.Variance));
}

static void cut(SiteChange &One, const Share &Left) {
  for (Change *Figure : {&One.Count, &One.Bytes, &One.Amount})
    *Figure = Left.of(*Figure);
}

void RoundEvener::countTicks() {
  for (NodeId Node = Paths.Tree.size() - 1; Node != RootNode; --Node) {
    const PathChange &Own = Paths.Nodes[Node];
    for (const SiteChange &One : Own.Sites) {
      if (One.Count.size() && One.Where.Place->mayWait())
        Below[Node].Waits += One.Count;
      else if (One.Count.size() && One.Where.Place->readsClock())
        Below[Node].Clocks += One.Count;
    }
    if (Own.Calls.size()) {
      Below[Paths.parentOf(Node)].Waits += Below[Node].Waits;
      Below[Paths.parentOf(Node)].Clocks += Below[Node].Clocks;
    }
  }
}

bool RoundEvener::mayIdle(NodeId Node, const Change &Rounds,
                          const Change &Waits) const {
  if (!isInEachRound(Waits, Rounds) ||
      std::min(Rounds.Base, Rounds.New) < LeastRounds)
    return true;
  const Change &Entries = Paths.Nodes[Node].Calls;
  return any_of(Children[Node], [&](NodeId Child) {
    Change Calls = Shares[Node].of(Paths.Nodes[Child].Calls);
    return std::max(Calls.Base, Calls.New) >
               LeastRounds * std::max(Entries.Base, Entries.New) &&
           !isInProportion(Calls, Rounds);
  });
}

std::vector<TimedLoop> RoundEvener::findLoops(NodeId Node) const {
  const PathChange &Own = Paths.Nodes[Node];
  std::vector<TimedLoop> Loops;
  // Of the loops that fit, the one whose rounds changed most like Cause.
  auto Closest = [&](const Change &Cause, auto Fits) -> const Change * {
    const Change *Best = nullptr;
    auto Distance = [&](const Change &Rounds) {
      return std::abs(differenceOf(Rounds) - differenceOf(Cause));
    };
    // What only came with more calls is decided in a caller.
    if (Cause.size() && !isInProportion(Cause, Own.Calls))
      for (const SiteChange &One : Own.Sites)
        if (One.Where.Place->Kind == SiteKind::Loop && One.Count.size() &&
            Fits(One.Count) && (!Best || Distance(One.Count) < Distance(*Best)))
          Best = &One.Count;
    return Best;
  };
  auto Try = [&](const Change &Waits, const Change &Clocks) {
    if (const Change *Rounds = Closest(Waits, [&](const Change &Count) {
          return followsRounds(Waits, Count) || isInProportion(Waits, Count);
        }))
      Loops.push_back({*Rounds, mayIdle(Node, *Rounds, Waits)});
    else if (const Change *Timed = Closest(Clocks, [&](const Change &Count) {
               return isInEachRound(Clocks, Count) &&
                      followsRounds(Clocks, Count);
             }))
      Loops.push_back({*Timed, false});
  };

  const Share &Left = Shares[Node];
  Try(Left.of(Below[Node].Waits), Left.of(Below[Node].Clocks));
  // The function may have several such loops.
  for (const SiteChange &One : Own.Sites)
    if (One.Where.Place->mayWait())
      Try(One.Count, {});
    else if (One.Where.Place->readsClock())
      Try({}, One.Count);
  for (NodeId Child : Children[Node])
    if (Paths.Nodes[Child].Calls.size())
      Try(Left.of(Below[Child].Waits), Left.of(Below[Child].Clocks));
  if (!IsInRegion[Node])
    for (const Change &Handled : Items)
      if (const Change *Rounds = Closest(Handled, [&](const Change &Count) {
            return isInProportion(Count, Handled);
          }))
        Loops.push_back({*Rounds, false});
  // Doubt comes first, so that no count is scaled by a loop it is not in.
  rankBy(Loops, [](const TimedLoop &One) { return One.MayIdle; });
  return Loops;
}

void RoundEvener::noteTicks(const PathChange &Own, bool WithClocks) {
  for (const SiteChange &One : Own.Sites)
    if (const Site *Place = One.Where.Place;
        One.Count.size() &&
        (Place->mayWait() || (WithClocks && Place->readsClock())))
      Found.insert({Place, {One.Where, {}}}).first->second.Count += One.Count;
}

void RoundEvener::evenOut(NodeId Node) {
  PathChange &Own = Paths.Nodes[Node];
  const PathChange Before = Own;
  Change Rest = Own.Self;
  for (const SiteChange &One : Own.Sites)
    for (bool IsNew : {false, true})
      Rest[IsNew] = lessOrZero(Rest[IsNew], One.Amount[IsNew]);

  const Share &Left = Shares[Node];
  for (Change *Figure : {&Own.Calls, &Own.OwnNs, &Own.UnplacedNs, &Rest})
    *Figure = Left.of(*Figure);
  for (SiteChange &One : Own.Sites)
    cut(One, Left);
  for (LibraryTime &Time : Own.Libraries)
    cut(Time, Left);

  std::vector<TimedLoop> Loops = findLoops(Node);
  noteTicks(Before, !Loops.empty() || !Left.isAll());
  for (NodeId Child : Children[Node]) {
    Change Calls = Left.of(Paths.Nodes[Child].Calls);
    Share More = shareOfCount(Calls, Loops);
    // A function that is only called to wait.
    if (More.isAll() && Calls.size() &&
        followsRounds(Left.of(Below[Child].Waits), Calls))
      More = Share::evening(Calls, /*IsCertain=*/false);
    (Shares[Child] = Left) *= More;
  }
  if (!Loops.empty()) {
    // The code of folded callees is in no site, and may be in any loop.
    const TimedLoop &First = Loops.front();
    Rest = Share::evening(First.Rounds, /*IsCertain=*/false).of(Rest);
    Share OfTime = Share::evening(First.Rounds, !First.MayIdle);
    Own.OwnNs = OfTime.of(Own.OwnNs);
    Own.UnplacedNs = OfTime.of(Own.UnplacedNs);
    for (LibraryTime &Time : Own.Libraries) {
      Change Calls;
      for (const SiteChange &One : Own.Sites)
        if (One.Where.Place->Symbol == Time.Where.Place->Symbol)
          Calls += One.Count;
      cut(Time, shareOfCount(Calls, Loops));
    }
  }
  erase_if(Own.Sites, [&](const SiteChange &One) {
    return One.Where.Place->mayWait() && One.Count.size();
  });
  Own.Self = Rest;
  for (SiteChange &One : Own.Sites) {
    cut(One, shareOfCount(One.Count, Loops));
    Own.Self += One.Amount;
  }
  for (bool IsNew : {false, true})
    Own.Self[IsNew] = std::min(Own.Self[IsNew], Before.Self[IsNew]);
  if (!Loops.empty() || !Left.isAll())
    Scaled += Own.Self.Base;
}

EvenedRounds RoundEvener::run() {
  countTicks();
  for (NodeId Node = 1; Node < Paths.Tree.size(); ++Node) {
    IsInRegion[Node] = IsInRegion[Paths.parentOf(Node)] ||
                       Shown.rows()[Paths.rowOf(Node)].Source->IsRegion;
    const auto &[Waits, Clocks] = Below[Node];
    if (!Shares[Node].isAll() || !Items.empty() || Waits.Base || Waits.New ||
        Clocks.size())
      evenOut(Node);
  }
  EvenedRounds Result{{}, Scaled};
  append_range(Result.Waits, make_second_range(Found));
  rankBy(Result.Waits, [](const Polling &One) { return One.Count.size(); });
  return Result;
}

EvenedRounds evenOutRounds(PathChanges &Paths, const View &Shown,
                           ArrayRef<Change> Items) {
  return RoundEvener(Paths, Shown, Items).run();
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
