#include "compare/CountChanges.h"

#include "analysis/Totals.h"
#include <map>

using namespace llvm;

namespace ppprofiler {

/// A call with its arguments and frame, and the optimisations that it prevents.
static constexpr uint64_t WorkOfACall = 40;
/// Inlining lets the optimiser peel and rotate loops in other ways, which
/// changes their counts by up to this part.
static constexpr uint64_t PeeledDivisor = 10;
/// A count explains a function's rise if it can have caused this part of it.
static constexpr uint64_t ExplainedDivisor = 4;

/// Growth in work matters from the greatest of these on: so many instructions,
/// a part of the whole, and a part of what was scaled to as many rounds or
/// items, since those are never quite alike.
static constexpr uint64_t LeastWork = 1000;
static constexpr uint64_t LeastWholeDivisor = 10000;
static constexpr uint64_t LeastScaledDivisor = 100;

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
    return One.Where.Place->Kind != SiteKind::Call &&
           (One.Count.rise() > One.Count.Base / PeeledDivisor ||
            One.Bytes.rise() > One.Bytes.Base / PeeledDivisor) &&
           std::max(One.Amount.rise(), One.Count.rise() * WorkOfACall) >=
               Own.Self.rise() / ExplainedDivisor &&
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

/// Fills in the amounts, the functions and the causes.
static void findGrowth(PathChanges Paths, const View &Shown,
                       CountChanges &Result) {
  cancelMovesBetweenThreads(Paths);
  std::vector<Change> Stated = Paths.totals();
  if (Result.Measure == Metric::Work)
    forgiveInlining(Paths, Shown);
  std::vector<Change> Totals = Paths.totals();
  std::vector<uint64_t> Taken = takenFromCallers(Paths, Totals);
  Result.Whole.Amount = Totals[RootNode].rise();

  struct RowSums {
    Change Stated;
    Change Net;
    BaseAndNew<bool> Ran;
  };
  std::map<Label, RowSums> ByRow;
  std::vector<uint64_t> Grown(Totals.size());
  std::vector<bool> IsOutermost =
      outermostCalls(Paths.Tree, Shown.rows().size());
  for (NodeId Node = 1; Node < Paths.Tree.size(); ++Node) {
    RowSums &Sums = ByRow[Paths.rowOf(Node)];
    assert(Taken[Node] <= Totals[Node].rise() &&
           "no more moved into a node than it gained");
    Grown[Node] = Totals[Node].rise() - Taken[Node];
    // A forked child has work in calls that it never made.
    for (bool IsNew : {false, true})
      Sums.Ran[IsNew] |= Paths.Nodes[Node].Calls[IsNew] || Stated[Node][IsNew];
    if (!IsOutermost[Node])
      continue;
    Sums.Stated += Stated[Node];
    Sums.Net += {{Totals[Node].Base, Totals[Node].New - Taken[Node]}};
  }
  for (const auto &[Row, Sums] : ByRow)
    if (Sums.Ran.Base && Sums.Ran.New && Sums.Net.grew())
      Result.Functions.push_back({Row, Sums.Stated, Sums.Net.rise()});
  Result.Causes = findLineCauses(Paths, Grown, Shown);
}

/// A gain is what would be growth if the change were taken back.
static std::vector<LineCause> findGains(PathChanges Paths, const View &Shown,
                                        Metric Which) {
  auto Reverse = [](Change &Figure) { std::swap(Figure.Base, Figure.New); };
  for (PathChange &Own : Paths.Nodes) {
    Reverse(Own.Calls);
    Reverse(Own.Self);
    for (SiteChange &One : Own.Sites)
      for (Change *Figure : {&One.Count, &One.Bytes, &One.Amount})
        Reverse(*Figure);
  }
  CountChanges Reversed;
  Reversed.Measure = Which;
  findGrowth(std::move(Paths), Shown, Reversed);
  for (LineCause &One : Reversed.Causes)
    Reverse(One.Count);
  return std::move(Reversed.Causes);
}

static void findRanges(const RunTrees &Trees, size_t BaseRuns,
                       const View &Shown, CountChanges &Result) {
  std::map<Label, BaseAndNew<std::vector<uint64_t>>> Repeats;
  for (auto [Run, Own] : enumerate(Trees)) {
    CallTree Tree = Shown.reshape(Own);
    std::vector<uint64_t> Totals = Tree.totals(Result.Measure);
    std::vector<bool> IsOutermost = outermostCalls(Tree, Shown.rows().size());
    DenseMap<Label, uint64_t> ByRow{{NoLabel, Tree.sum(Result.Measure)}};
    for (NodeId Node = 1; Node < Tree.size(); ++Node)
      if (IsOutermost[Node])
        ByRow[Tree.Nodes[Node].Callee] += Totals[Node];
    for (const NetGrowth &One :
         concat<NetGrowth>(MutableArrayRef(Result.Whole), Result.Functions))
      Repeats[One.Row][Run >= BaseRuns].push_back(ByRow.lookup(One.Row));
  }
  for (NetGrowth &One :
       concat<NetGrowth>(MutableArrayRef(Result.Whole), Result.Functions))
    for (bool IsNew : {false, true}) {
      ArrayRef<uint64_t> Figures = Repeats[One.Row][IsNew];
      One.Range =
          std::max(One.Range, *max_element(Figures) - *min_element(Figures));
    }
}

BaseAndNew<CallTree> treesOfSides(const RunTrees &Trees, size_t BaseRuns,
                                  const View &Shown) {
  BaseAndNew<std::vector<const CallTree *>> Sides;
  for (auto [Run, Own] : enumerate(Trees))
    append_range(Sides[Run >= BaseRuns], Own);
  return {Shown.reshape(Sides.Base), Shown.reshape(Sides.New)};
}

CountChanges compareCounts(const RunTrees &Trees,
                           const BaseAndNew<size_t> &RunCount,
                           const View &Shown, Metric Which,
                           const CountOptions &Options) {
  assert(CountedMetrics.contains(Which) && "only counted metrics have sites");
  bool IsWork = Which == Metric::Work;
  BaseAndNew<CallTree> Sides = treesOfSides(Trees, RunCount.Base, Shown);
  PathChanges Paths =
      comparePaths(Sides, RunCount, Shown, Which, Options.IsFlat,
                   IsWork && Options.Libraries ? &*Options.Libraries : nullptr);
  CountChanges Result;
  Result.Measure = Which;
  Change Before = Paths.totals()[RootNode];
  EvenedRounds Evened = evenOutRounds(Paths, Shown, Options.Items);
  Change After = Paths.totals()[RootNode];
  for (bool IsNew : {false, true}) {
    Result.LeftOut[IsNew] = lessOrZero(Before[IsNew], After[IsNew]);
    Result.Whole.Total[IsNew] =
        lessOrZero(meanOf(Sides[IsNew].sum(Which), RunCount[IsNew]),
                   Result.LeftOut[IsNew]);
  }
  Result.Waits = std::move(Evened.Waits);
  if (IsWork) {
    Result.Least = std::max(
        {LeastWork, After.Base / LeastWholeDivisor,
         std::max(Evened.Scaled, Options.Scaled) / LeastScaledDivisor});
    Result.Slowdown = std::max(Options.Slowdown, slowdownOf(Paths));
    Result.Libraries = findLibraryGrowth(Paths, Shown.rows().size(),
                                         Result.Slowdown, Evidence::Certain);
    Result.LikelyLibraries = findLibraryGrowth(
        Paths, Shown.rows().size(), Result.Slowdown, Evidence::Likely);
  }

  if (Options.FindsGains)
    Result.Gains = findGains(Paths, Shown, Which);
  findGrowth(std::move(Paths), Shown, Result);
  if (Trees.size() > 2)
    findRanges(Trees, RunCount.Base, Shown, Result);
  for (std::vector<LineCause> *List : {&Result.Causes, &Result.Gains})
    stateWholeCounts(*List, Sides, RunCount, Shown, Which);
  return Result;
}

} // namespace ppprofiler
