#include "format/FlatTime.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace ppprofiler {

namespace {

/// What a machine function's counts say of the scopes in it.
struct Host {
  const Block *Own = nullptr;
  std::vector<uint64_t> Work;
  uint64_t AllWork = 0;
  /// The time in each scope's calls that may block.
  std::vector<uint64_t> WaitNs;
  uint64_t AllWaitNs = 0;
  /// The scope that makes the most calls of some function.
  struct Busiest {
    uint32_t Scope = 0;
    uint64_t Calls = 0;

    void offer(uint32_t Other, uint64_t More) {
      if (More > Calls)
        *this = {Other, More};
    }
  };
  SmallDenseMap<Label, Busiest> Callers;
};

} // namespace

NodeId addEstimatedNode(CallTree &Tree, NodeId Parent, Label Callee) {
  NodeId Node = Tree.add(Parent, Callee);
  CallNode &Made = Tree.Nodes[Node];
  Made.SelfSampled = Made.TotalSampled = {Metric::Time};
  Made.TotalSampled |= CountedMetrics;
  Made.TotalSampled.insert(Metric::Calls);
  return Node;
}

static Host describeHost(const FunctionLabels &Labels,
                         const CountReader &Counts, const Block &Own) {
  Host Result;
  Result.Own = &Own;
  Result.Work.resize(Own.scopeCount());
  Result.WaitNs.resize(Own.scopeCount());
  const CodeDetails &Details = Own.Layout->Details;
  for (const CodeDetails::Weight &Weight : Details.Weights)
    if (Weight.Scope < Result.Work.size())
      Result.Work[Weight.Scope] += Counts.countOf(Own, Weight.Count) *
                                   static_cast<uint64_t>(Weight.Work);
  for (const CodeDetails::Call &Call : Details.Calls) {
    if (Call.Scope >= Result.Work.size())
      continue;
    uint64_t Calls = Counts.countOf(Own, Call.Calls);
    if (!Call.Calls) {
      for (const auto &Use : Counts.usesOf(Own, Call.Slot, Call.Slots))
        if (const Label *Callee = Labels.ById.find(Use.Callee))
          Result.Callers[*Callee].offer(Call.Scope, Use.Calls);
    } else if (const Label *Callee = Counts.calleeOf(Call)) {
      Result.Callers[*Callee].offer(Call.Scope, Calls);
    } else {
      uint64_t Bytes =
          Counts.countOf(Own, Call.Bytes) + Calls * Call.BytesPerCall;
      Result.Work[Call.Scope] +=
          Calls * Call.WorkPerCall + Bytes * Call.WorkPerByte;
      uint64_t Ns = Counts.libraryTimeOf(Own, Call);
      Result.WaitNs[Call.Scope] += Ns;
      Result.AllWaitNs += Ns;
    }
  }
  for (uint64_t &Work : Result.Work) {
    Work = std::max<int64_t>(Work, 0);
    Result.AllWork += Work;
  }
  return Result;
}

void placeInlinedTime(const FunctionLabels &Labels, const CountReader &Counts,
                      ArrayRef<const Block *> Blocks, CallTree &Tree) {
  // Where recursion has become a loop, the function's own scope is the second.
  auto OwnScope = [](const Block &Own) { return Own.nodeOf(0) ? 0U : 1U; };
  DenseMap<Label, Host> Hosts;
  for (const Block *Own : Blocks)
    if (const Label *Known = Labels.ById.find(Own->nodeOf(OwnScope(*Own))))
      Hosts.try_emplace(*Known, describeHost(Labels, Counts, *Own));
  auto HostOf = [&](NodeId Node) -> const Host * {
    auto Found = Tree.calls(Node) || Node == RootNode
                     ? Hosts.end()
                     : Hosts.find(Tree.Nodes[Node].Callee);
    return Found == Hosts.end() ? nullptr : &Found->second;
  };

  DenseMap<std::pair<NodeId, Label>, NodeId> Children;
  auto ChildOf = [&](NodeId Parent, Label Callee) {
    NodeId &Child = Children[{Parent, Callee}];
    if (!Child)
      Child = addEstimatedNode(Tree, Parent, Callee);
    return Child;
  };
  auto NodeOfScope = [&](NodeId Node, const Block &Own, uint32_t Scope) {
    SmallVector<Label> Inlined;
    for (; Scope > OwnScope(Own); Scope = Own.scopeAround(Scope).value_or(0))
      if (const Label *Known = Labels.ById.find(Own.nodeOf(Scope)))
        Inlined.push_back(*Known);
    for (Label Each : reverse(Inlined))
      Node = ChildOf(Node, Each);
    return Node;
  };

  std::vector<NodeId> Moved(Tree.size());
  for (NodeId Old = 1; Old < Moved.size(); ++Old) {
    Moved[Old] = Old;
    const Host *Own = HostOf(Old);
    if (!Own)
      continue;
    NodeId Parent = Tree.Nodes[Old].Parent;
    Label Callee = Tree.Nodes[Old].Callee;
    NodeId Above = Moved[Parent];
    if (const Host *Caller = HostOf(Parent))
      Above = NodeOfScope(Above, *Caller->Own,
                          Caller->Callers.lookup(Callee).Scope);
    NodeId New = Moved[Old] = ChildOf(Above, Callee);

    // What no scope takes stays with the function itself.
    auto Divide = [&](uint64_t Ns, ArrayRef<uint64_t> Claims, uint64_t Whole,
                      ArrayRef<Metric> Columns) {
      auto Give = [&](NodeId Node, uint64_t Part) {
        for (Metric Which : Columns)
          Tree.edit(Which, Node) += Part;
      };
      uint64_t Left = Ns;
      for (auto [Scope, Claim] : enumerate(Claims)) {
        if (uint64_t Part =
                Claim ? std::min(Left, shareOf(Ns, Claim, Whole)) : 0) {
          Give(NodeOfScope(New, *Own->Own, Scope), Part);
          Left -= Part;
        }
      }
      Give(New, Left);
    };
    uint64_t Ns = std::exchange(Tree.edit(Metric::Time, Old), 0);
    uint64_t WaitNs = std::min(Tree.self(Metric::Wait, Old), Ns);
    if (WaitNs) {
      Tree.edit(Metric::Wait, Old) = 0;
      uint64_t InCallsNs = std::min(WaitNs, Own->AllWaitNs);
      Divide(InCallsNs, Own->WaitNs, Own->AllWaitNs,
             {Metric::Time, Metric::Wait});
      // The rest was a wait for a core, or for a page.
      Divide(WaitNs - InCallsNs, Own->Work, Own->AllWork,
             {Metric::Time, Metric::Wait});
    }
    Divide(Ns - WaitNs, Own->Work, Own->AllWork, Metric::Time);
  }
}

void spreadUnsampledTime(const format::ThreadRecord &Record, NodeId First,
                         CallTree &Tree) {
  if (!hasUsage(Record) || !Record.TickNs)
    return;
  uint64_t SeenNs = lessOrZero(Tree.sum(Metric::Time), Tree.sum(Metric::Wait));
  uint64_t Ns = std::min(
      lessOrZero(Record.CpuNs, Record.StartCpuNs + Record.OverheadNs + SeenNs),
      uint64_t{2} * Record.TickNs * Record.Count);
  uint64_t AllWork = Tree.sum(Metric::Work);
  for (NodeId Node = First; AllWork && Node < Tree.size(); ++Node)
    Tree.edit(Metric::Time, Node) +=
        shareOf(Ns, Tree.self(Metric::Work, Node), AllWork);
}

} // namespace ppprofiler
