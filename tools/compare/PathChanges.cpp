#include "compare/PathChanges.h"

#include "compare/Alignment.h"
#include "compare/LibraryTime.h"
#include "support/Ranking.h"

using namespace llvm;

namespace ppprofiler {
namespace {

struct SideSite {
  NodeId Node;
  bool IsNew;
  SiteTotals Own;

  /// What two sites must share to be the same.
  auto kind() const {
    const Site &Place = *Own.Place;
    return std::tuple(Node, Place.Kind, Place.Callee, StringRef(Place.Symbol),
                      Place.mayWait(), Place.isMachineCall());
  }
};

using SiteList = std::vector<const SiteTotals *>;

} // namespace

std::vector<Change> PathChanges::totals() const {
  assert(Nodes.size() == Tree.size() && "figures are indexed by node");
  std::vector<Change> Sums(Nodes.size());
  for (NodeId Node = Tree.size() - 1; Node != RootNode; --Node) {
    Sums[Node] += Nodes[Node].Self;
    Sums[parentOf(Node)] += Sums[Node];
  }
  return Sums;
}

/// Takes all of Base and New for one site, at the place of the busiest.
static SiteChange joined(ArrayRef<const SiteTotals *> Base,
                         ArrayRef<const SiteTotals *> New, Metric Which) {
  assert((!Base.empty() || !New.empty()) && "one side has the site");
  SiteChange Sum{**max_element(New.empty() ? Base : New,
                               [](const SiteTotals *A, const SiteTotals *B) {
                                 return A->Figures.Count < B->Figures.Count;
                               }),
                 {},
                 {},
                 {}};
  for (bool IsNew : {false, true})
    for (const SiteTotals *Own : IsNew ? New : Base) {
      Sum.Count[IsNew] += Own->Figures.Count;
      Sum.Bytes[IsNew] += Own->Figures.Bytes;
      Sum.Amount[IsNew] += Own->figureOf(Which);
    }
  return Sum;
}

/// Both lists are of one kind, and ordered by count.
static void matchSites(const BaseAndNew<SiteList> &Sites, Metric Which,
                       std::vector<SiteChange> &Matched) {
  BaseAndNew<SiteList> Left;
  ArrayRef Base(Sites.Base);
  ArrayRef New(Sites.New);
  while (!Base.empty() && !New.empty()) {
    Change Count{{Base.front()->Figures.Count, New.front()->Figures.Count}};
    bool IsSame = Count.size() <= Count.Base / SameCountDivisor;
    if (IsSame)
      Matched.push_back(joined(Base.front(), New.front(), Which));
    else
      Left[!Count.grew()].push_back((Count.grew() ? Base : New).front());
    Base = Base.drop_front(IsSame || Count.grew());
    New = New.drop_front(IsSame || !Count.grew());
  }
  append_range(Left.Base, Base);
  append_range(Left.New, New);
  if (Left.Base.size() != Left.New.size()) {
    Matched.push_back(joined(Left.Base, Left.New, Which));
    return;
  }
  for (SiteList *List : {&Left.Base, &Left.New})
    rankBy<std::less<>>(*List, [](const SiteTotals *One) { return One->At; });
  for (auto [Then, Now] : zip(Left.Base, Left.New))
    Matched.push_back(joined(Then, Now, Which));
}

static void addSites(std::vector<SideSite> &All, Metric Which,
                     PathChanges &Result) {
  auto KeyOf = [](const SideSite &One) {
    return std::tuple(One.kind(), One.Own.Figures.Count, One.Own.At);
  };
  sort(All, [&](const SideSite &A, const SideSite &B) {
    return KeyOf(A) < KeyOf(B);
  });
  for (ArrayRef Rest(All); !Rest.empty();) {
    const SideSite &First = Rest.front();
    BaseAndNew<SiteList> Alike;
    for (; !Rest.empty() && Rest.front().kind() == First.kind();
         Rest = Rest.drop_front())
      Alike[Rest.front().IsNew].push_back(&Rest.front().Own);
    matchSites(Alike, Which, Result.Nodes[First.Node].Sites);
  }
}

PathChanges comparePaths(const BaseAndNew<CallTree> &Trees,
                         const BaseAndNew<size_t> &RunCount, const View &Shown,
                         Metric Which, bool IsFlat,
                         const ComputingCalls *Libraries) {
  Alignment Aligned = alignPaths(Trees, Shown, IsFlat);
  PathChanges Result{std::move(Aligned.Tree), {}};
  Result.Nodes.resize(Result.Tree.size());
  DenseSet<std::pair<NodeId, Label>> Folded;
  std::vector<SideSite> Sites;
  for (bool IsNew : {false, true}) {
    const CallTree &Tree = Trees[IsNew];
    const std::vector<NodeId> &Places = Aligned.Places[IsNew];
    assert(Places.size() == Tree.size() && "each node is aligned");
    auto Mean = [&](uint64_t Sum) { return meanOf(Sum, RunCount[IsNew]); };
    std::vector<uint64_t> FromElsewhere = Tree.crossCallsInto();
    for (NodeId Index = 1; Index < Tree.size(); ++Index) {
      const CallNode &Node = Tree.Nodes[Index];
      PathChange &Own = Result.Nodes[Places[Index]];
      Own.Self[IsNew] += Mean(Tree.self(Which, Index));
      if (Places[Index] == Places[Node.Parent] && !IsFlat)
        Folded.insert({Places[Index], Node.Callee});
      else
        Own.Calls[IsNew] +=
            Mean(lessOrZero(Tree.calls(Index), FromElsewhere[Index]));
    }

    if (Libraries)
      addTimes(Tree, Places, IsNew, RunCount[IsNew], Shown, *Libraries, Result);

    // Folding brings together copies of a site.
    DenseMap<std::tuple<NodeId, SiteId, SiteId>, size_t> Index;
    for (SiteCount Own : Tree.Sites) {
      for (uint64_t *Figure :
           {&Own.Figures.Count, &Own.Figures.Bytes, &Own.Figures.Work})
        *Figure = Mean(*Figure);
      auto [Slot, IsFirst] = Index.try_emplace(
          {Places[Own.Node], Own.Site, Own.Through}, Sites.size());
      if (IsFirst)
        Sites.push_back({Places[Own.Node], IsNew, locate(Shown, Tree, Own)});
      else
        Sites[Slot->second].Own.Figures += Own.Figures;
    }
  }
  addSites(Sites, Which, Result);
  for (auto [Node, Own] : enumerate(Result.Nodes))
    for (SiteChange &One : Own.Sites) {
      const Site &Place = *One.Where.Place;
      Label Callee = One.Where.callee(Shown);
      One.CallsFolded = Place.Kind == SiteKind::Call &&
                        Place.Callee != Place.Owner &&
                        (Callee == NoLabel || Folded.contains({Node, Callee}));
    }
  return Result;
}

} // namespace ppprofiler
