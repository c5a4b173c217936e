#include "estimate/FlatCounts.h"

#include "support/Ranking.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace ppprofiler {

/// So many of a function's paths get a part of its counts and callees. The
/// others have only their calls, which bounds the tree.
static constexpr size_t MostDividedPaths = 8;
static constexpr uint64_t LeastPartDivisor = 50;

namespace {

struct FlatFunction {
  /// Those that no known caller has made.
  uint64_t UnexplainedCalls = 0;
  MapVector<NodeId, uint64_t, SmallDenseMap<NodeId, unsigned>> Callees;
  SmallVector<SiteCount, 0> Sites;
  /// Its nodes in the thread's tree.
  std::vector<NodeId> Paths;
  bool IsFlat = false;
};

/// One thread's call graph. A function's number is that of its node in Sums.
class Graph {
public:
  Graph(const ProcessInput &In, CountReader &Counts, CallTree &Tree)
      : In(In), Counts(Counts), Tree(Tree) {}

  void read(ArrayRef<const Block *> Blocks);
  void findCallers();
  void expand();
  void markEstimates();

private:
  /// RootNode if the file does not name it.
  NodeId numberOf(format::Id Function);
  void addEntries(const Block &Own);
  uint64_t explain(Label Callee, uint64_t Calls);
  void addPath(NodeId Parent, NodeId Function, uint64_t Calls);
  std::vector<NodeId> callersFirst() const;
  void expand(NodeId Function);

  const ProcessInput &In;
  CountReader &Counts;
  CallTree &Tree;
  NodeId FirstCounted = Tree.size();
  Thread Summed;
  CallTree &Sums = Summed.Tree;
  NodePlaces ByFunctionId{Summed, {}};
  DenseMap<Label, NodeId> Numbers;
  std::vector<FlatFunction> Functions{1};
};

} // namespace

NodeId Graph::numberOf(format::Id Function) {
  const Label *Known = In.Labels.ById.find(Function);
  if (!Known)
    return RootNode;
  NodeId &Number = Numbers[*Known];
  if (!Number) {
    Number = Sums.add(RootNode, *Known);
    Functions.emplace_back();
  }
  assert(Functions.size() == Sums.size() &&
         "a function and its node have one number");
  ByFunctionId.ById.set(Function, {0, Number});
  return Number;
}

void Graph::addEntries(const Block &Own) {
  assert(Own.Flat && "other code knows its paths");
  uint64_t FromOutside = Own.counter(format::EntryCounter);
  for (const CodeDetails::Entry &Entry : Own.Layout->Details.Entries) {
    NodeId Entered = numberOf(Own.nodeOf(Entry.Scope));
    uint64_t Calls = Counts.countOf(Own, Entry.Count);
    if (!Entered || !Calls)
      continue;
    std::optional<uint32_t> Around = Own.scopeAround(Entry.Scope);
    NodeId Caller = Around ? numberOf(Own.nodeOf(*Around)) : RootNode;
    if (Caller) {
      Functions[Caller].Callees[Entered] += Calls;
      continue;
    }
    // Where recursion has become a loop, a function enters itself.

    uint64_t Outer = Entry.Scope == 1 ? std::min(Calls, FromOutside) : Calls;
    FromOutside -= std::min(Outer, FromOutside);
    Functions[Entered].UnexplainedCalls += Outer;
    if (Calls > Outer)
      Functions[Entered].Callees[Entered] += Calls - Outer;
  }
}

void Graph::read(ArrayRef<const Block *> Blocks) {
  for (const Block *Own : Blocks) {
    for (uint32_t Scope = 0; Scope < Own->scopeCount(); ++Scope)
      if (NodeId Function = numberOf(Own->nodeOf(Scope)))
        Functions[Function].IsFlat = true;
    for (const auto &Use : Counts.usesOf(*Own, 0, ~uint32_t{0}))
      numberOf(Use.Callee);
    addEntries(*Own);
  }
  Counts.addBlocks(Blocks, ByFunctionId);
}

/// A callee's own count has the last word, as the link may have put another
/// function in its place.
uint64_t Graph::explain(Label Callee, uint64_t Calls) {
  uint64_t &Left = Functions[Numbers.lookup(Callee)].UnexplainedCalls;
  Calls = std::min(Calls, Left);
  Left -= Calls;
  return Calls;
}

void Graph::addPath(NodeId Parent, NodeId Function, uint64_t Calls) {
  assert(Function != RootNode && Function < Functions.size() &&
         "no such function");
  NodeId Node = Tree.add(Parent, Sums.Nodes[Function].Callee);
  Tree.edit(Metric::Calls, Node) = Calls;
  Functions[Function].Paths.push_back(Node);
}

void Graph::findCallers() {
  for (const SiteCount &Own : Sums.Sites) {
    Functions[Own.Node].Sites.push_back(Own);
    if (const Site &Place = In.Sites[Own.Site]; Place.isMachineCall())
      if (uint64_t Calls = explain(Place.Callee, Own.Figures.Count))
        Functions[Own.Node].Callees[Numbers[Place.Callee]] += Calls;
  }
  // Code of the other levels knows its paths.
  for (const SiteCount &Own : Tree.Sites)
    if (const Site &Place = In.Sites[Own.Site]; Place.isMachineCall())
      if (uint64_t Calls = explain(Place.Callee, Own.Figures.Count))
        addPath(Own.Node, Numbers[Place.Callee], Calls);
  for (NodeId Function = 1; Function < Functions.size(); ++Function)
    if (uint64_t Calls = Functions[Function].UnexplainedCalls)
      addPath(RootNode, Function, Calls);
}

/// But for the calls that close a cycle.
std::vector<NodeId> Graph::callersFirst() const {
  std::vector<NodeId> Order;
  std::vector<bool> IsSeen(Functions.size());
  // In the order of their first calls, so that a cycle starts where it did.
  for (NodeId Start = 1; Start < Functions.size(); ++Start) {
    std::vector<std::pair<NodeId, size_t>> Open;
    auto Visit = [&](NodeId Function) {
      if (!IsSeen[Function])
        Open.emplace_back(Function, 0);
      IsSeen[Function] = true;
    };
    for (Visit(Start); !Open.empty();) {
      auto [Function, Next] = Open.back();
      if (Next < Functions[Function].Callees.size()) {
        ++Open.back().second;
        Visit(Functions[Function].Callees.begin()[Next].first);
      } else {
        Order.push_back(Function);
        Open.pop_back();
      }
    }
  }
  assert(Order.size() + 1 == Functions.size() && "each function comes once");
  std::reverse(Order.begin(), Order.end());
  return Order;
}

void Graph::expand(NodeId Function) {
  FlatFunction &Own = Functions[Function];
  // It may have been running since before a reset or a fork.
  if (Own.Paths.empty())
    addPath(RootNode, Function, 0);
  std::vector<NodeId> Paths = Own.Paths;
  rankBy(Paths, [&](NodeId Node) { return Tree.calls(Node); });
  Paths.resize(std::min(Paths.size(), MostDividedPaths));
  while (Tree.calls(Paths.back()) < Tree.calls(Paths[0]) / LeastPartDivisor)
    Paths.pop_back();
  uint64_t AllCalls = 0;
  for (NodeId Node : Paths)
    AllCalls += Tree.calls(Node);

  for (NodeId Node : Paths) {
    // The first path also gets what rounding leaves.
    auto Part = [&](uint64_t Whole) {
      if (Node != Paths[0])
        return shareOf(Whole, Tree.calls(Node), AllCalls);
      uint64_t Rest = Whole;
      for (NodeId Other : drop_begin(Paths))
        Rest -= shareOf(Whole, Tree.calls(Other), AllCalls);
      return Rest;
    };
    for (Metric Which : Sums.metrics())
      Tree.edit(Which, Node) += Part(Sums.self(Which, Function));
    for (const SiteCount &Place : Own.Sites) {
      auto [Count, Bytes, Work, Ns] = Place.Figures;
      if (SiteFigures Figures{Part(Count), Part(Bytes), Part(Work), Part(Ns)};
          !Figures.isEmpty())
        Tree.Sites.push_back({Node, Place.Site, Figures});
    }
    for (auto [Callee, Calls] : Own.Callees)
      if (uint64_t Made = Part(Calls))
        addPath(Node, Callee, Made);
  }
}

void Graph::expand() {
  for (NodeId Function : callersFirst())
    if (const FlatFunction &Own = Functions[Function];
        Own.IsFlat &&
        (!Own.Paths.empty() || !Own.Sites.empty() || !Own.Callees.empty()))
      expand(Function);
}

/// Samples have made nodes of their own for flat functions, inlined ones too.
/// Those have no calls, and a view joins them with the paths that are made
/// here.
void Graph::markEstimates() {
  for (NodeId Node = 1; Node < Tree.size(); ++Node) {
    CallNode &Own = Tree.Nodes[Node];
    if (Node < FirstCounted &&
        (Tree.calls(Node) || !Functions[Numbers.lookup(Own.Callee)].IsFlat))
      continue;
    Own.TotalSampled |= CountedMetrics;
    Own.TotalSampled.insert(Metric::Calls);
  }
}

static void addFlatCounts(const ProcessInput &In,
                          ArrayRef<const Block *> Blocks, CountReader &Counts,
                          CallTree &Tree) {
  Graph Calls(In, Counts, Tree);
  Calls.read(Blocks);
  Calls.findCallers();
  Calls.expand();
  Calls.markEstimates();
}

CallTree treeOfFlatCounts(const ProcessInput &In,
                          ArrayRef<const Block *> Blocks, CountReader &Counts) {
  CallTree Tree;
  addFlatCounts(In, Blocks, Counts, Tree);
  return Tree;
}

void readFlatCounts(const ProcessInput &In, const BlockTable &Blocks,
                    const NodePlaces &Places, CountReader &Counts) {
  std::vector<std::vector<const Block *>> ByThread(In.Threads.size());
  for (const Block &Own : Blocks.blocks())
    if (const uint32_t *Index =
            Own.Flat ? Places.ThreadById.find(Own.Flat->Thread) : nullptr)
      ByThread[*Index].push_back(&Own);

  for (auto [Own, Running] : zip_equal(ByThread, In.Threads)) {
    if (Own.empty())
      continue;
    In.Owner.HasFlatCode = true;
    addFlatCounts(In, Own, Counts, Running.Tree);
  }
}

} // namespace ppprofiler
