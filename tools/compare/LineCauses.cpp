// A function that is called more often does more work, and so does all that it
// calls. This follows each path down only to the count that grew of itself.

#include "compare/CountChanges.h"

#include "support/Ranking.h"
#include <map>

using namespace llvm;

namespace ppprofiler {
namespace {

using CauseKey = std::tuple<Label, SourceLine, CauseKind, std::string>;

CauseKey keyOf(const LineCause &One) {
  return {One.Row, One.At, One.Kind, One.Callee};
}

/// The causes in one judged function, over all its paths.
struct Blame {
  std::map<CauseKey, LineCause> Causes;
  /// Of the nodes that were not blamed on a caller.
  Change Self;
  uint64_t InCallees = 0;

  uint64_t amount() const { return Self.rise() + InCallees; }
  void add(const LineCause &One) {
    if (auto [Known, IsNew] = Causes.try_emplace(keyOf(One), One); !IsNew) {
      Known->second.Count += One.Count;
      Known->second.Amount += One.Amount;
    }
  }
  std::vector<LineCause> ranked() const {
    std::vector<LineCause> All;
    append_range(All, make_second_range(Causes));
    rankBy(All, [](const LineCause &One) {
      return std::pair(One.Amount, One.Count.rise());
    });
    return All;
  }
};

class CauseFinder {
public:
  CauseFinder(const PathChanges &Paths, ArrayRef<uint64_t> Grown,
              const View &Shown)
      : Paths(Paths), Grown(Grown), Shown(Shown), Totals(Paths.totals()),
        Children(Paths.Tree) {}

  std::vector<LineCause> run();

private:
  bool isCalledMore(NodeId Node) const;
  LineCause causeAt(const SiteChange &One, Label Judged);
  void blame(NodeId Node);
  void joinEqualCauses();

  const PathChanges &Paths;
  ArrayRef<uint64_t> Grown;
  const View &Shown;
  std::vector<Change> Totals;
  ChildIndex Children;
  std::map<Label, Blame> ByRow;
  DenseMap<const Site *, std::string> Names;
};

} // namespace

std::string calleeName(const View &Shown, const Site &Place) {
  return Place.Kind == SiteKind::Loop ? foldedOwnerName(Shown, Place)
                                      : siteName(Shown, Place);
}

/// Whether more calls explain at least half of the node's rise.
bool CauseFinder::isCalledMore(NodeId Node) const {
  const Change &Calls = Paths.Nodes[Node].Calls;
  return Paths.parentOf(Node) != RootNode && Calls.grew() &&
         2 * double(Totals[Node].Base) * double(Calls.rise()) >=
             double(Totals[Node].rise()) * double(Calls.Base);
}

LineCause CauseFinder::causeAt(const SiteChange &One, Label Judged) {
  const Site &Place = *One.Where.Place;
  auto [Known, IsNew] = Names.try_emplace(&Place);
  bool IsLoop = Place.Kind == SiteKind::Loop;
  if (IsNew)
    Known->second = calleeName(Shown, Place);
  LineCause Found{One.Where.Holder,
                  One.Where.At,
                  CauseKind::Calls,
                  Known->second,
                  One.Count,
                  One.Amount.rise(),
                  Judged};
  if (IsLoop) {
    Found.Kind = CauseKind::Iterations;
  } else if (One.Bytes.grew() &&
             One.Count.rise() <= One.Count.Base / SameCountDivisor) {
    Found.Kind = CauseKind::Bytes;
    Found.Count = One.Bytes;
  }
  return Found;
}

/// A loop goes before the calls that it makes.
static void promoteLoop(MutableArrayRef<LineCause> Found, LineCause &Loop) {
  assert(Loop.Kind == CauseKind::Iterations && "only a loop makes calls");
  constexpr uint64_t MostRatio = 4;
  uint64_t More = Loop.Count.rise();
  for (const LineCause &Call : Found)
    if (Call.Kind == CauseKind::Calls &&
        Call.Count.rise() / MostRatio <= More &&
        More / MostRatio <= Call.Count.rise())
      Loop.Amount += Call.Amount;
}

void CauseFinder::blame(NodeId Node) {
  assert(Node != RootNode && "the root has no code");
  const PathChange &Own = Paths.Nodes[Node];
  Label Row = Paths.rowOf(Node);
  Blame &Sum = ByRow[Row];
  Sum.Self += Own.Self;

  std::vector<LineCause> Found;
  std::optional<size_t> Loop;
  // By callee, the site that added most calls.
  DenseMap<Label, size_t> Calls;
  for (const SiteChange &One : Own.Sites) {
    if (One.Count.rise() <= One.Count.Base / SameCountDivisor &&
        !One.Bytes.grew())
      continue;
    auto IsAbove = [&](size_t Other) {
      return One.Count.rise() > Found[Other].Count.rise();
    };
    if (One.Where.Place->Kind == SiteKind::Loop && (!Loop || IsAbove(*Loop)))
      Loop = Found.size();
    if (Label Callee = One.Where.callee(Shown); Callee != NoLabel)
      if (auto [Known, IsNew] = Calls.try_emplace(Callee, Found.size());
          !IsNew && IsAbove(Known->second))
        Known->second = Found.size();
    Found.push_back(causeAt(One, Row));
  }
  for (NodeId Child : Children[Node]) {
    if (!Grown[Child] || !isCalledMore(Child))
      continue;
    auto [Known, IsNew] = Calls.try_emplace(Paths.rowOf(Child), Found.size());
    if (IsNew)
      Found.push_back({Row, firstLineOf(Shown.rows()[Row]), CauseKind::Calls,
                       Shown.rows()[Paths.rowOf(Child)].Name,
                       Paths.Nodes[Child].Calls, 0, Row});
    Found[Known->second].Amount += Grown[Child];
    Sum.InCallees += Grown[Child];
  }
  // A new copy is the cause of what its constructor does.
  for (const SiteChange &One : Own.Sites) {
    auto Call = Calls.find(One.Where.callee(Shown));
    if (!One.CallsFolded || Call == Calls.end() ||
        NameParts(*Shown.rows()[Call->first].Source).Role !=
            NameParts::Kind::Copy)
      continue;
    for (LineCause &Effect : Found)
      if (Effect.Row == Call->first)
        Found[Call->second].Amount += std::exchange(Effect.Amount, 0);
  }
  if (Loop)
    promoteLoop(Found, Found[*Loop]);

  for (const LineCause &One : Found)
    Sum.add(One);
}

/// A function that is folded into several callers is one cause.
void CauseFinder::joinEqualCauses() {
  std::map<CauseKey, Label> FirstWith;
  for (auto &[Row, Sum] : ByRow) {
    if (Sum.Causes.empty() || !Sum.amount())
      continue;
    auto [First, IsNew] =
        FirstWith.try_emplace(keyOf(Sum.ranked().front()), Row);
    if (IsNew)
      continue;
    Blame &Joined = ByRow[First->second];
    Joined.InCallees += Sum.amount();
    for (LineCause One : make_second_range(Sum.Causes)) {
      One.Judged = First->second;
      Joined.add(One);
    }
    Sum = {};
  }
}

std::vector<LineCause> CauseFinder::run() {
  Children.walk(
      [&](NodeId Node) {
        if (isCalledMore(Node))
          return false;
        // Otherwise its own code grew only by what its callees lost.
        if (Grown[Node])
          blame(Node);
        return true;
      },
      [](NodeId) {});
  joinEqualCauses();

  std::vector<std::pair<Label, const Blame *>> Ranked;
  for (const auto &[Row, Sum] : ByRow)
    if (Sum.amount())
      Ranked.emplace_back(Row, &Sum);
  rankBy(Ranked, [](const auto &One) { return One.second->amount(); });

  constexpr size_t MostInAFunction = 2;
  // A line is worth naming for this part of its function's growth.
  constexpr uint64_t LeastPartDivisor = 10;
  // One more call or iteration can hardly explain more work than this.
  constexpr uint64_t MostForOneCount = 1000;
  std::vector<LineCause> Result;
  for (auto [Row, Sum] : Ranked) {
    std::vector<LineCause> Own = Sum->ranked();
    size_t Before = Result.size();
    for (const LineCause &One : ArrayRef(Own).take_front(MostInAFunction))
      if (One.Amount && One.Amount >= Sum->amount() / LeastPartDivisor)
        Result.push_back(One);
    // Recursion and folded functions have their work in the function itself.
    if (Result.size() == Before && !Own.empty() &&
        Own.front().Count.rise() >= Sum->amount() / MostForOneCount)
      Result.push_back(Own.front());
    if (Result.size() == Before)
      Result.push_back({Row,
                        firstLineOf(Shown.rows()[Row]),
                        CauseKind::OwnFigure,
                        {},
                        Sum->Self,
                        0,
                        Row});
    Result[Before].Amount = Sum->amount();
  }
  return Result;
}

std::vector<LineCause> findLineCauses(const PathChanges &Paths,
                                      ArrayRef<uint64_t> Grown,
                                      const View &Shown) {
  assert(Grown.size() == Paths.Tree.size() && "growth is indexed by node");
  return CauseFinder(Paths, Grown, Shown).run();
}

} // namespace ppprofiler
