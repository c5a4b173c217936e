#include "model/CallTree.h"

#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/STLExtras.h"
#include <algorithm>
#include <numeric>

using namespace llvm;

namespace ppprofiler {

NodeId CallTree::add(NodeId Parent, Label Callee) {
  assert(Parent < size() && "a node comes after its parent");
  assert(Callee != NoLabel && "only the root has no label");
  CallNode &Node = Nodes.emplace_back();
  Node.Parent = Parent;
  Node.Callee = Callee;
  return size() - 1;
}

void CallTree::growColumn(Metric Which) {
  std::vector<uint64_t> &Column = Columns.edit(Which);
  Column.reserve(Nodes.capacity());
  Column.resize(Nodes.size());
  Metrics.insert(Which);
}

std::vector<uint64_t> CallTree::totals(Metric Which) const {
  assert(Columns[Which].size() <= size() && "a column outgrew its tree");
  std::vector<uint64_t> Sums(size());
  copy(Columns[Which], Sums.begin());
  for (NodeId Node = size() - 1; Node != RootNode; --Node)
    Sums[Nodes[Node].Parent] += Sums[Node];
  return Sums;
}

uint64_t CallTree::sum(Metric Which) const {
  return std::accumulate(Columns[Which].begin(), Columns[Which].end(),
                         uint64_t{0});
}

std::vector<uint64_t> CallTree::crossCallsInto() const {
  std::vector<uint64_t> Calls(size());
  for (const CrossCall &Call : CrossCalls)
    Calls[Call.Callee] += Call.Calls;
  return Calls;
}

bool CallTree::isWellFormed(size_t Labels, size_t SiteIds) const {
  for (NodeId Node = 1; Node < size(); ++Node)
    if (Nodes[Node].Parent >= Node || Nodes[Node].Callee >= Labels)
      return false;
  auto IsCall = [&](NodeId Node) { return Node != RootNode && Node < size(); };
  auto IsInCall = [&](const auto &Own) {
    return IsCall(Own.Node) && Own.Site < SiteIds &&
           (Own.Through == NoSite || Own.Through < SiteIds);
  };
  return all_of(CrossCalls,
                [&](const CrossCall &Call) {
                  return Call.Caller < size() && IsCall(Call.Callee);
                }) &&
         all_of(Sites, IsInCall) && all_of(Spots, IsInCall);
}

NodeId TreeMerger::child(NodeId Parent, Label Callee) {
  assert(Links.size() == Tree.size() && "the tree was already taken");
  assert(Parent < Tree.size() && "no such parent");
  constexpr unsigned MostListed = 6;
  unsigned Listed = 0;
  for (NodeId Child = Links[Parent].FirstChild; Child != RootNode;
       Child = Links[Child].NextSibling, ++Listed)
    if (Tree.Nodes[Child].Callee == Callee)
      return Child;

  NodeId New = Tree.size();
  if (Listed < MostListed) {
    NodeId Sibling = std::exchange(Links[Parent].FirstChild, New);
    Links.push_back({RootNode, Sibling});
  } else if (auto [Slot, IsNew] =
                 LaterChildren.try_emplace({Parent, Callee}, New);
             IsNew) {
    Links.emplace_back();
  } else {
    return Slot->second;
  }
  return Tree.add(Parent, Callee);
}

void TreeMerger::absorb(NodeId Node, const CallTree &Source, NodeId From) {
  assert(Node != RootNode && From != RootNode && "the root is no call");
  for (Metric Which : Source.metrics())
    edit(Which, Node) += Source.self(Which, From);
  CallNode &Target = Tree.Nodes[Node];
  const CallNode &Own = Source.Nodes[From];
  Target.LongestNs = std::max(Target.LongestNs, Own.LongestNs);
  Target.SelfSampled |= Own.SelfSampled;
  Target.TotalSampled |= Own.TotalSampled;
  Target.Chance += Own.Chance;
}

void TreeMerger::inherit(NodeId Heir, const CallTree &Source, NodeId From) {
  assert(Heir != RootNode && "no row would show the figures");
  for (Metric Which : Source.metrics()) {
    uint64_t Figure = Source.self(Which, From);
    if (!Figure || describe(Which).Adds == Accumulation::Entries)
      continue;
    edit(Which, Heir) += Figure;
    if (Source.Nodes[From].SelfSampled.contains(Which))
      Tree.Nodes[Heir].SelfSampled.insert(Which);
  }
  Tree.Nodes[Heir].Chance += Source.Nodes[From].Chance;
}

void TreeMerger::addTree(const CallTree &Source) {
  std::vector<NodeId> Places = addPaths(Source);
  for (NodeId Node = 1; Node < Source.size(); ++Node)
    absorb(Places[Node], Source, Node);
  for (const CrossCall &Call : Source.CrossCalls)
    noteCaller(Places[Call.Caller], Places[Call.Callee], Call.Calls);
  for (const SiteCount &Own : Source.Sites)
    noteSite(Places[Own.Node], Own.Site, Own.Figures);
  for (const SpotTime &Own : Source.Spots)
    noteSpot(Places[Own.Node], Own.Site, Own.Figures);
}

void TreeMerger::noteSite(NodeId Node, SiteId Site, const SiteFigures &Figures,
                          SiteId Through) {
  assert(Node != RootNode && Node < Tree.size() && "a site lies in a call");
  assert(Site != NoSite && "figures need a site");
  if (Figures.isEmpty())
    return;
  auto [Slot, IsNew] =
      SiteIndex.try_emplace({Node, Site, Through}, Tree.Sites.size());
  if (IsNew)
    Tree.Sites.push_back({Node, Site, {}, Through});
  Tree.Sites[Slot->second].Figures += Figures;
}

void TreeMerger::noteSpot(NodeId Node, SiteId Site, const SpotFigures &Figures,
                          SiteId Through) {
  assert(Node != RootNode && Node < Tree.size() && "a spot lies in a call");
  auto [Slot, IsNew] =
      SpotIndex.try_emplace({Node, Site, Through}, Tree.Spots.size());
  if (IsNew)
    Tree.Spots.push_back({Node, Site, {}, Through});
  Tree.Spots[Slot->second].Figures += Figures;
}

void TreeMerger::noteCaller(NodeId Caller, NodeId Callee, uint64_t Calls) {
  assert(Caller < Tree.size() && Callee < Tree.size() && "no such node");
  assert(Callee != RootNode && "nothing calls the root");
  if (Caller == Tree.Nodes[Callee].Parent || !Calls)
    return;
  auto [Slot, IsNew] =
      CrossCallIndex.try_emplace({Caller, Callee}, Tree.CrossCalls.size());
  if (IsNew)
    Tree.CrossCalls.push_back({Caller, Callee, 0});
  Tree.CrossCalls[Slot->second].Calls += Calls;
}

std::vector<NodeId> TreeMerger::addPaths(const CallTree &Source) {
  std::vector<NodeId> Places(Source.size(), RootNode);
  for (NodeId Node = 1; Node < Source.size(); ++Node)
    Places[Node] =
        child(Places[Source.Nodes[Node].Parent], Source.Nodes[Node].Callee);
  return Places;
}

void TreeMerger::reserve(size_t Nodes) {
  Tree.Nodes.reserve(Nodes);
  Links.reserve(Nodes);
}

static void subtract(SiteFigures &Sum, const SiteFigures &Earlier) {
  for (auto Field : {&SiteFigures::Count, &SiteFigures::Bytes,
                     &SiteFigures::Work, &SiteFigures::Ns})
    Sum.*Field = lessOrZero(Sum.*Field, Earlier.*Field);
}

static void subtract(SpotFigures &Sum, const SpotFigures &Earlier) {
  for (auto Field : {&SpotFigures::Ns, &SpotFigures::WaitNs,
                     &SpotFigures::SystemNs, &SpotFigures::Faults,
                     &SpotFigures::Allocations, &SpotFigures::AllocatedBytes,
                     &SpotFigures::LeakedBytes, &SpotFigures::ShortLived})
    Sum.*Field = lessOrZero(Sum.*Field, Earlier.*Field);
  Sum.Chance.Variance =
      lessOrZero(Sum.Chance.Variance, Earlier.Chance.Variance);
}

/// Of sites or of spots. Then and Now say where the nodes of either side went.
template <typename Entry>
static std::vector<Entry>
siteGrowth(const std::vector<Entry> &Earlier, ArrayRef<NodeId> Then,
           const std::vector<Entry> &Later, ArrayRef<NodeId> Now) {
  MapVector<std::pair<NodeId, SiteId>, decltype(Entry::Figures)> Sums;
  for (const Entry &Own : Later)
    Sums[{Now[Own.Node], Own.Site}] += Own.Figures;
  for (const Entry &Own : Earlier)
    subtract(Sums[{Then[Own.Node], Own.Site}], Own.Figures);
  std::vector<Entry> Growth;
  for (const auto &[Where, Sum] : Sums)
    if (!Sum.isEmpty())
      Growth.push_back({Where.first, Where.second, Sum});
  return Growth;
}

CallTree growthSince(const CallTree &Earlier, const CallTree &Later) {
  TreeMerger Growth;
  std::vector<NodeId> Now = Growth.addPaths(Later);
  std::vector<NodeId> Then = Growth.addPaths(Earlier);
  for (NodeId Node = 1; Node < Later.size(); ++Node)
    Growth.absorb(Now[Node], Later, Node);
  for (NodeId Node = 1; Node < Earlier.size(); ++Node) {
    const CallNode &Old = Earlier.Nodes[Node];
    CallNode &New = Growth[Then[Node]];
    for (Metric Which : Earlier.metrics()) {
      uint64_t &Figure = Growth.edit(Which, Then[Node]);
      if (describe(Which).Adds != Accumulation::Gauge)
        Figure = lessOrZero(Figure, Earlier.self(Which, Node));
    }
    New.Chance.Variance = lessOrZero(New.Chance.Variance, Old.Chance.Variance);
    // Only a new record is known to lie in the interval.
    if (New.LongestNs <= Old.LongestNs)
      New.LongestNs = 0;
  }
  DenseMap<std::pair<NodeId, NodeId>, uint64_t> OldCalls;
  for (const CrossCall &Call : Earlier.CrossCalls)
    OldCalls[{Then[Call.Caller], Then[Call.Callee]}] += Call.Calls;
  for (const CrossCall &Call : Later.CrossCalls) {
    std::pair Edge(Now[Call.Caller], Now[Call.Callee]);
    Growth.noteCaller(Edge.first, Edge.second,
                      lessOrZero(Call.Calls, OldCalls.lookup(Edge)));
  }
  CallTree Result = Growth.take();
  Result.Sites = siteGrowth(Earlier.Sites, Then, Later.Sites, Now);
  Result.Spots = siteGrowth(Earlier.Spots, Then, Later.Spots, Now);
  return Result;
}

ChildIndex::ChildIndex(const CallTree &Tree)
    : Starts(Tree.size() + 1), Children(Tree.size() - 1) {
  for (NodeId Node = 1; Node < Tree.size(); ++Node)
    ++Starts[Tree.Nodes[Node].Parent];
  std::partial_sum(Starts.begin(), Starts.end(), Starts.begin());
  for (NodeId Node = Tree.size() - 1; Node != RootNode; --Node)
    Children[--Starts[Tree.Nodes[Node].Parent]] = Node;
}

void ChildIndex::sortSiblings(function_ref<bool(NodeId, NodeId)> Before) {
  for (size_t Node = 0; Node + 1 < Starts.size(); ++Node)
    if (Starts[Node + 1] - Starts[Node] > 1)
      std::sort(Children.begin() + Starts[Node],
                Children.begin() + Starts[Node + 1], Before);
}

void ChildIndex::walk(function_ref<bool(NodeId)> Enter,
                      function_ref<void(NodeId)> Leave) const {
  struct Visit {
    NodeId Node;
    uint32_t NextChild;
  };
  std::vector<Visit> Path{{RootNode, 0}};
  while (!Path.empty()) {
    Visit &Top = Path.back();
    if (Top.NextChild == Starts[Top.Node + 1]) {
      if (Top.Node != RootNode)
        Leave(Top.Node);
      Path.pop_back();
    } else if (NodeId Child = Children[Top.NextChild++]; Enter(Child)) {
      Path.push_back({Child, Starts[Child]});
    }
  }
}

} // namespace ppprofiler
