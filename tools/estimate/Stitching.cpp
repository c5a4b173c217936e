#include "estimate/Stitching.h"

using namespace llvm;

namespace ppprofiler {

/// A file's origins can form a cycle, if threads that share a record had
/// different ones.
static constexpr unsigned MostHandovers = 32;

namespace {

class Stitcher {
public:
  Stitcher(const ProcessInput &In, const NodePlaces &Places);
  CallTree stitched(uint32_t Index) const;

private:
  /// Of a node that is one of its thread's first functions.
  const NodePlace *originOf(NodePlace First) const;

  const ProcessInput &In;
  const NodePlaces &Places;
  /// By thread and node, where that is not the thread's own origin.
  DenseMap<std::pair<uint32_t, NodeId>, format::Id> Handed;
};

} // namespace

Stitcher::Stitcher(const ProcessInput &In, const NodePlaces &Places)
    : In(In), Places(Places) {
  IdMap<format::Id> Origins;
  for (const format::NodeRecord *Record : In.Records.Nodes)
    if (Record->Flags & format::NodeHandover)
      Origins.set(Record->Self, Record->Origin);
  for (const format::NodeRecord *Record : In.Records.Nodes)
    if (const format::Id *Origin = Origins.find(Record->Parent))
      if (const NodePlace *Where = Places.find(Record->Self))
        Handed[{Where->Thread, Where->Node}] = *Origin;
}

const NodePlace *Stitcher::originOf(NodePlace First) const {
  if (format::Id Origin = Handed.lookup({First.Thread, First.Node}))
    return Places.find(Origin);
  const format::ThreadRecord &Record = *In.Records.Threads[First.Thread];
  return hasUsage(Record) ? Places.find(Record.Origin) : nullptr;
}

CallTree Stitcher::stitched(uint32_t Index) const {
  const CallTree &Own = In.Threads[Index].Tree;
  TreeMerger Merged;
  auto PathAbove = [&](NodePlace First) {
    std::vector<Label> Path;
    for (unsigned Step = 0; Step < MostHandovers; ++Step) {
      const NodePlace *Origin = originOf(First);
      if (!Origin)
        break;
      for (NodePlace At = *Origin; At.Node != RootNode;
           At.Node = Places.at(At).Parent) {
        Path.push_back(Places.at(At).Callee);
        First = At;
      }
    }
    NodeId Node = RootNode;
    for (Label Each : reverse(Path))
      Node = Merged.child(Node, Each);
    return Node;
  };

  std::vector<NodeId> Moved(Own.size());
  for (NodeId Node = 1; Node < Own.size(); ++Node) {
    NodeId Parent = Own.Nodes[Node].Parent;
    Moved[Node] = Merged.child(Parent == RootNode ? PathAbove({Index, Node})
                                                  : Moved[Parent],
                               Own.Nodes[Node].Callee);
    Merged.absorb(Moved[Node], Own, Node);
  }
  for (const CrossCall &Call : Own.CrossCalls)
    Merged.noteCaller(Moved[Call.Caller], Moved[Call.Callee], Call.Calls);
  for (const SiteCount &Counted : Own.Sites)
    Merged.noteSite(Moved[Counted.Node], Counted.Site, Counted.Figures);
  for (const SpotTime &Seen : Own.Spots)
    Merged.noteSpot(Moved[Seen.Node], Seen.Site, Seen.Figures);
  return Merged.take();
}

void stitchThreads(const ProcessInput &In, const NodePlaces &Places) {
  Stitcher Paths(In, Places);
  std::vector<CallTree> Trees;
  Trees.reserve(In.Threads.size());
  for (uint32_t Index = 0; Index < In.Threads.size(); ++Index)
    Trees.push_back(Paths.stitched(Index));
  for (auto [Running, Tree] : zip_equal(In.Threads, Trees)) {
    assert(Tree.sum(Metric::Calls) == Running.Tree.sum(Metric::Calls) &&
           "stitching only moves calls");
    Running.Tree = std::move(Tree);
  }
}

} // namespace ppprofiler
