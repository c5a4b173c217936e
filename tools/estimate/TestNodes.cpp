#include "estimate/TestNodes.h"

#include "estimate/FlatCounts.h"
#include "model/History.h"
#include "llvm/ADT/MapVector.h"
#include <deque>

using namespace llvm;

namespace ppprofiler {
namespace {

/// Where a node's figures go. Into is null for one that is left out.
struct Destination {
  TreeMerger *Into = nullptr;
  /// For its callees.
  NodeId Node = RootNode;
  /// For its figures.
  NodeId Heir = RootNode;
};

} // namespace

/// Copies a node below Parent or, for a hidden one, into it.
static Destination place(const CallTree &Tree, NodeId Node, TreeMerger &Into,
                         NodeId Parent, bool IsHidden) {
  if (!IsHidden) {
    NodeId Own = Into.child(Parent, Tree.Nodes[Node].Callee);
    Into.absorb(Own, Tree, Node);
    return {&Into, Own, Own};
  }
  // A test of flat code has no caller, and only the time that no sample placed.
  NodeId Heir = Parent;
  if (Heir == RootNode && Tree.self(Metric::Time, Node))
    Heir = Into.child(RootNode, NotSampled);
  if (Heir != RootNode)
    Into.inherit(Heir, Tree, Node);
  return {&Into, Parent, Heir};
}

static void copyDetails(const CallTree &Tree, ArrayRef<Destination> Placed) {
  for (const CrossCall &Call : Tree.CrossCalls)
    if (const Destination &To = Placed[Call.Callee];
        To.Node != RootNode && To.Into == Placed[Call.Caller].Into)
      To.Into->noteCaller(Placed[Call.Caller].Node, To.Node, Call.Calls);
  for (const SiteCount &Own : Tree.Sites)
    if (const Destination &To = Placed[Own.Node]; To.Heir != RootNode)
      To.Into->noteSite(To.Heir, Own.Site, Own.Figures);
  for (const SpotTime &Own : Tree.Spots)
    if (const Destination &To = Placed[Own.Node]; To.Heir != RootNode)
      To.Into->noteSpot(To.Heir, Own.Site, Own.Figures);
}

/// Adds all of Tree below a node.
static void graft(const CallTree &Tree, TreeMerger &Into, NodeId Below) {
  std::vector<Destination> Placed{{&Into, Below}};
  for (NodeId Node = 1; Node < Tree.size(); ++Node)
    Placed.push_back(place(Tree, Node, Into,
                           Placed[Tree.Nodes[Node].Parent].Node,
                           /*IsHidden=*/false));
  copyDetails(Tree, Placed);
}

TestNodes::TestNodes(const ProcessInput &In, const NodePlaces &Places)
    : In(In), Places(Places), Threads(In.Threads.size()) {
  IdMap<const format::RegionRecord *> Regions;
  for (const format::RegionRecord *Record : In.Records.Regions)
    Regions.set(Record->Function, Record);
  for (const format::FunctionRecord *Record : In.Records.Functions) {
    if (!(Record->Flags & format::FunctionRegion))
      continue;
    const Label *Known = In.Labels.ById.find(Record->Self);
    const format::RegionRecord *const *Counted = Regions.find(Record->Self);
    bool IsHidden = Record->Unit == format::UnitOfTests;
    if (Known && *Known >= FirstNamedFunction &&
        (IsHidden || (Counted && (*Counted)->Items)))
      Tests[*Known] = {spanText(*Record, Record->Symbol), IsHidden,
                       Counted ? (*Counted)->EndNs : 0};
  }
  for (auto [Running, Own] : zip_equal(In.Threads, Threads)) {
    std::vector<CallNode> &Nodes = Running.Tree.Nodes;
    Own.FirstFlat = Running.Tree.size();
    for (NodeId Node = 1; !Tests.empty() && Node < Nodes.size(); ++Node)
      if (Nodes[Node].Parent != RootNode && isHidden(Nodes[Node].Callee))
        Own.Lent.emplace_back(Node,
                              std::exchange(Nodes[Node].Callee,
                                            Nodes[Nodes[Node].Parent].Callee));
  }
}

void TestNodes::noteEndOfFlatCounts() {
  for (auto [Running, Own] : zip_equal(In.Threads, Threads))
    Own.EndOfFlat = Running.Tree.size();
}

/// An empty part for what a thread does outside its own tests. That belongs to
/// the test that started it, also by way of other threads.
TestPart TestNodes::outerPart(uint32_t Thread) const {
  const format::ThreadRecord &Own = *In.Records.Threads[Thread];
  // A file's origins can form a cycle.
  constexpr unsigned MostGenerations = 32;
  for (unsigned Step = 0; Step < MostGenerations; ++Step) {
    const format::ThreadRecord &Record = *In.Records.Threads[Thread];
    const NodePlace *Origin =
        hasUsage(Record) ? Places.find(Record.Origin) : nullptr;
    if (!Origin)
      break;
    for (NodePlace At = *Origin; At.Node != RootNode;
         At.Node = Places.at(At).Parent)
      if (auto Found = Tests.find(Places.at(At).Callee); Found != Tests.end()) {
        bool HasEnded = Own.Flags & format::ThreadEnded &&
                        Own.AccountedNs <= Found->second.EndNs;
        return {Found->second.Name.str(),
                {},
                HasEnded ? TestPart::Kind::Helper
                         : TestPart::Kind::LastingHelper};
      }
    Thread = Origin->Thread;
  }
  return {};
}

void TestNodes::divideThread(uint32_t Thread, ArrayRef<FlatParts::Part> Flat,
                             CountReader &Counts) {
  const CallTree &Tree = In.Threads[Thread].Tree;
  std::vector<TestPart> Parts{outerPart(Thread)};
  std::deque<TreeMerger> Trees(1);
  DenseMap<Label, TreeMerger *> OfTest;
  // Makes the path to a node's caller in the tree of the node's test.
  auto Enter = [&](NodeId Node, const Test &Own) -> Destination {
    TreeMerger *&Into = OfTest[Tree.Nodes[Node].Callee];
    if (!Into) {
      Into = &Trees.emplace_back();
      Parts.push_back({Own.Name.str(), {}});
    }
    SmallVector<Label> Path;
    while ((Node = Tree.Nodes[Node].Parent) != RootNode)
      if (!isHidden(Tree.Nodes[Node].Callee))
        Path.push_back(Tree.Nodes[Node].Callee);
    for (Label Each : reverse(Path))
      Node = Into->child(Node, Each);
    return {Into, Node};
  };

  std::vector<Destination> Placed(Tree.size());
  Placed[RootNode].Into = &Trees.front();
  for (NodeId Node = 1; Node < Tree.size(); ++Node) {
    Destination Above = Placed[Tree.Nodes[Node].Parent];
    if (!Above.Into ||
        (Node >= Threads[Thread].FirstFlat && Node < Threads[Thread].EndOfFlat))
      continue;
    Label Callee = Tree.Nodes[Node].Callee;
    if (auto Found = Tests.find(Callee); Found != Tests.end())
      Above = Enter(Node, Found->second);
    Placed[Node] = place(Tree, Node, *Above.Into, Above.Node, isHidden(Callee));
  }
  copyDetails(Tree, Placed);

  MapVector<NodeId, std::vector<const Block *>> ByRegion;
  for (const auto &[Own, RegionId] : Flat) {
    const NodePlace *Region = Places.find(RegionId);
    ByRegion[Region && Region->Thread == Thread && Placed[Region->Node].Into
                 ? Region->Node
                 : RootNode]
        .push_back(Own);
  }
  for (const auto &[Region, Blocks] : ByRegion)
    graft(treeOfFlatCounts(In, Blocks, Counts), *Placed[Region].Into,
          Placed[Region].Node);

  for (auto [Part, Merged] : zip_equal(Parts, Trees))
    Part.Tree = Merged.take();
  In.Threads[Thread].Parts = std::move(Parts);
}

void TestNodes::restoreLabels() {
  for (auto [Running, Own] : zip_equal(In.Threads, Threads))
    for (auto [Node, Callee] : Own.Lent)
      Running.Tree.Nodes[Node].Callee = Callee;
}

void TestNodes::divide(const BlockTable &Blocks) {
  if (Tests.empty() && In.Owner.Facts.Test.empty())
    return;
  FlatParts Divided(In.Records, Blocks);
  ProcessInput OfParts{In.File,  Divided.records(), In.Labels,
                       In.Sites, In.Owner,          In.Threads};
  CountReader Counts(OfParts, Divided.blocks(), Places);
  std::vector<std::vector<FlatParts::Part>> Flat(In.Threads.size());
  for (const FlatParts::Part &Own : Divided.parts())
    if (const uint32_t *Thread =
            Places.ThreadById.find(Own.Counts->Flat->Thread))
      Flat[*Thread].push_back(Own);
  for (uint32_t Thread = 0; Thread < In.Threads.size(); ++Thread)
    divideThread(Thread, Flat[Thread], Counts);
}

/// The program asked for no instances of a test's region.
static ThreadHistory foldedHistory(ThreadHistory History,
                                   ArrayRef<Destination> Placed,
                                   function_ref<bool(NodeId)> IsHidden) {
  erase_if(History.Instances,
           [&](const SlowInstance &One) { return IsHidden(One.Region); });
  for (Glimpse &One : History.Glimpses)
    One.Node = Placed[One.Node].Heir;
  for (SlowInstance &One : History.Instances) {
    One.Region = Placed[One.Region].Heir;
    for (SlowInstance::Part &Part : One.Parts)
      Part.Node = Placed[Part.Node].Heir;
  }
  return History;
}

void TestNodes::fold() {
  if (none_of(make_second_range(Tests),
              [](const Test &Own) { return Own.IsHidden; }))
    return;
  for (Thread &Running : In.Threads) {
    const CallTree &Tree = Running.Tree;
    TreeMerger Folded;
    std::vector<Destination> Placed{{&Folded}};
    for (NodeId Node = 1; Node < Tree.size(); ++Node)
      Placed.push_back(place(Tree, Node, Folded,
                             Placed[Tree.Nodes[Node].Parent].Node,
                             isHidden(Tree.Nodes[Node].Callee)));
    copyDetails(Tree, Placed);
    if (Running.History)
      Running.History = std::make_shared<ThreadHistory>(
          foldedHistory(*Running.History, Placed, [&](NodeId Node) {
            return isHidden(Tree.Nodes[Node].Callee);
          }));
    Running.Tree = Folded.take();
  }
}

} // namespace ppprofiler
