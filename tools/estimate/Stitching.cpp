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
  /// The functions of a path, the outermost first, from the start of the thread
  /// that started its own.
  std::vector<Label> pathTo(NodePlace Last, unsigned Handovers = 0) const;
  /// Those above a node that is one of its thread's first functions.
  std::vector<Label> pathAbove(NodePlace First, unsigned Handovers = 0) const;
  const NodePlace *starterOf(uint32_t Thread) const;
  void findPools();

  const ProcessInput &In;
  const NodePlaces &Places;
  /// By thread and node, where that is not the thread's own origin.
  DenseMap<std::pair<uint32_t, NodeId>, format::Id> Handed;
  /// By thread, how much of its starter's path it keeps, where that is not all.
  DenseMap<uint32_t, size_t> KeptLengths;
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
  findPools();
}

const NodePlace *Stitcher::starterOf(uint32_t Thread) const {
  const format::ThreadRecord &Record = *In.Records.Threads[Thread];
  return hasUsage(Record) ? Places.find(Record.Origin) : nullptr;
}

std::vector<Label> Stitcher::pathTo(NodePlace Last, unsigned Handovers) const {
  std::vector<Label> Own;
  NodePlace First = Last;
  for (NodePlace At = Last; At.Node != RootNode;
       At.Node = Places.at(At).Parent) {
    Own.push_back(Places.at(At).Callee);
    First = At;
  }
  std::vector<Label> Path = pathAbove(First, Handovers);
  append_range(Path, reverse(Own));
  return Path;
}

std::vector<Label> Stitcher::pathAbove(NodePlace First,
                                       unsigned Handovers) const {
  format::Id Giver = Handed.lookup({First.Thread, First.Node});
  const NodePlace *Origin =
      Giver ? Places.find(Giver) : starterOf(First.Thread);
  if (!Origin || Handovers == MostHandovers)
    return {};
  std::vector<Label> Path = pathTo(*Origin, Handovers + 1);
  if (auto Kept = KeptLengths.find(First.Thread);
      !Giver && Kept != KeptLengths.end())
    Path.resize(std::min(Path.size(), Kept->second));
  return Path;
}

/// A pool's thread works for whoever wakes it, and for whoever it wakes time
/// and again. Which task is whose cannot be seen, so it keeps only the part of
/// its starter's path that all of those share.
void Stitcher::findPools() {
  DenseMap<uint32_t, size_t> Found;
  auto WorksFor = [&](uint32_t Thread, NodePlace Client) {
    const NodePlace *Starter = starterOf(Thread);
    if (!Starter || Client.Thread == Thread)
      return;
    std::vector<Label> Own = pathTo(*Starter);
    std::vector<Label> Other = pathTo(Client);
    size_t Shared =
        std::mismatch(Own.begin(), Own.end(), Other.begin(), Other.end())
            .first -
        Own.begin();
    size_t &Kept = Found.try_emplace(Thread, Shared).first->second;
    Kept = std::min(Kept, Shared);
  };
  for (const format::LockWaitRecord *Record : In.Records.LockWaits) {
    auto Lock = fieldOf(*Record, &format::LockWaitRecord::Lock);
    const NodePlace *Waiter = Places.find(Record->Waiter.Node);
    const NodePlace *Waker = Places.find(Record->Holder.Node);
    if (!Lock || format::isHeld(Lock->Kind) || !Waiter || !Waker)
      continue;
    WorksFor(Waiter->Thread, *Waker);
    // A thread that shares its record has woken once for each that does.
    if (Record->Waits > In.Threads[Waker->Thread].Count)
      WorksFor(Waker->Thread, *Waiter);
  }
  KeptLengths = std::move(Found);
}

CallTree Stitcher::stitched(uint32_t Index) const {
  const CallTree &Own = In.Threads[Index].Tree;
  TreeMerger Merged;
  auto PathAbove = [&](NodePlace First) {
    NodeId Node = RootNode;
    for (Label Each : pathAbove(First))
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
