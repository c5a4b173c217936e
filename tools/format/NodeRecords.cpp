#include "format/NodeRecords.h"

#include <algorithm>

using namespace llvm;

namespace ppprofiler {
namespace {

class NodeReader {
public:
  NodeReader(const ProcessInput &In, const BlockTable &Blocks)
      : Records(In.Records), Blocks(Blocks), Owner(In.Owner),
        Threads(In.Threads), Places{Threads, {}} {}

  void placeNodes(const FunctionLabels &Labels);
  void countCalls();
  NodePlaces take() { return std::move(Places); }

private:
  void addEdge(format::Id Caller, format::Id Callee, uint64_t Calls);

  const ProcessRecords &Records;
  const BlockTable &Blocks;
  Process &Owner;
  MutableArrayRef<Thread> Threads;
  NodePlaces Places;
};

} // namespace

void NodeReader::placeNodes(const FunctionLabels &Labels) {
  assert(
      all_of(Threads,
             [](const Thread &Running) { return Running.Tree.size() == 1; }) &&
      "the trees start empty");
  IdMap<uint32_t> &ThreadIndex = Places.ThreadById;
  for (uint32_t Index = 0; Index < Threads.size(); ++Index)
    ThreadIndex.set(Records.Threads[Index]->Self, Index);
  std::vector<const format::NodeRecord *> Nodes = Records.Nodes;
  auto ById = [](const auto *A, const auto *B) { return A->Self < B->Self; };
  if (!is_sorted(Nodes, ById))
    std::sort(Nodes.begin(), Nodes.end(), ById);

  Places.ById.reserve(Nodes.size());
  for (const format::NodeRecord *Record : Nodes) {
    const uint32_t *Index = ThreadIndex.find(Record->Thread);
    const NodePlace *Parent = Places.findOrRoot(Record->Parent);
    if (Index &&
        (Record->Flags & (format::NodeHandover | format::NodeOutside))) {
      Places.ById.set(Record->Self, {*Index, RootNode});
      continue;
    }
    const Label *Callee =
        Record->Flags & (format::NodeOverflow | format::NodeCut)
            ? &Labels.Unknown
            : Labels.ById.find(Record->Function);
    if (!Index || !Callee ||
        (Record->Parent && (!Parent || Parent->Thread != *Index))) {
      ++Owner.OrphanRecords;
      continue;
    }
    NodeId Node =
        Threads[*Index].Tree.add(Parent ? Parent->Node : RootNode, *Callee);
    Places.ById.set(Record->Self, {*Index, Node});
  }
}

void NodeReader::addEdge(format::Id Caller, format::Id Callee, uint64_t Calls) {
  const NodePlace *To = Places.find(Callee);
  if (!To) {
    Owner.OrphanRecords += Callee && Calls;
    return;
  }
  CallNode &Node = Places.at(*To);
  Places.figure(Metric::Calls, *To) += Calls;
  const NodePlace *From = Places.findOrRoot(Caller);
  NodeId Source = Caller ? Node.Parent : RootNode;
  if (From && From->Thread == To->Thread)
    Source = From->Node;
  if (Calls && Source != Node.Parent)
    Threads[To->Thread].Tree.CrossCalls.push_back({Source, To->Node, Calls});
}

const format::EdgeRecord *counterOf(const ProcessRecords &Records,
                                    const format::SharedEdgeRecord &Edge) {
  auto AddressOf = [](const void *Record) {
    return reinterpret_cast<uintptr_t>(Record);
  };
  uintptr_t Wanted = AddressOf(&Edge) - Edge.Distance;
  auto Found = partition_point(Records.Edges, [&](const auto *Candidate) {
    return AddressOf(Candidate) < Wanted;
  });
  return Found != Records.Edges.end() && AddressOf(*Found) == Wanted ? *Found
                                                                     : nullptr;
}

void NodeReader::countCalls() {
  assert(is_sorted(Records.Edges, std::less<>()) &&
         "counterOf needs the edges in the order of the file");
  for (const format::EdgeRecord *Edge : Records.Edges)
    addEdge(Edge->Caller, Edge->Callee, Blocks.callsOf(*Edge));
  for (const format::SharedEdgeRecord *Edge : Records.SharedEdges) {
    if (const format::EdgeRecord *Counter = counterOf(Records, *Edge))
      addEdge(Edge->Caller, Edge->Callee, Blocks.callsOf(*Counter));
    else
      ++Owner.OrphanRecords;
  }
}

NodePlaces readNodeRecords(const ProcessInput &In, const BlockTable &Blocks) {
  assert(In.Threads.size() == In.Records.Threads.size() &&
         "each thread record has one thread");
  NodeReader Reader(In, Blocks);
  Reader.placeNodes(In.Labels);
  Reader.countCalls();
  return Reader.take();
}

} // namespace ppprofiler
