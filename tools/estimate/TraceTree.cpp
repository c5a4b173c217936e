#include "estimate/TraceTree.h"

namespace ppprofiler {

void TraceTree::enter(const TracedCall &Call) {
  chargeUntil(Call.SeenNs);
  Frame Caller = Stack.back();
  Frame Callee{};
  if (OpenCalls[Call.Callee]++) {
    auto [Slot, IsNew] =
        Recursive.try_emplace({Caller.Anchor, Call.Callee}, RootNode);
    if (IsNew)
      Slot->second = Tree.child(Caller.Node, Call.Callee);
    Callee = {Slot->second, Caller.Anchor};
  } else {
    Callee.Node = Callee.Anchor = Tree.child(Caller.Node, Call.Callee);
  }
  Stack.push_back(Callee);
  if (Callee.Node >= Intervals.size())
    Intervals.resize(Callee.Node + 1);
  if (Call.HasEntry) {
    ++Tree.edit(Metric::Calls, Callee.Node);
    Tree.noteCaller(Caller.Node, Callee.Node, 1);
  }
}

void TraceTree::leave(const TracedCall &Call, uint64_t Ns, bool /*HasExit*/) {
  assert(Stack.size() > 1 && Tree[Stack.back().Node].Callee == Call.Callee &&
         "calls nest");
  assert(Ns >= Call.SeenNs && "a call ends after it begins");
  chargeUntil(Ns);
  uint64_t &LongestNs = Tree[Stack.back().Node].LongestNs;
  LongestNs = std::max(LongestNs, Ns - Call.SeenNs);
  --OpenCalls[Call.Callee];
  Stack.pop_back();
}

void TraceTree::chargeUntil(uint64_t Ns) {
  if (NodeId Node = Stack.back().Node; Node != RootNode) {
    assert(Ns >= LastNs && "time never goes back inside a call");
    Tree.edit(Metric::Time, Node) += Ns - LastNs;
    ++Intervals[Node];
  }
  LastNs = Ns;
}

uint64_t TraceTree::removeOverhead(uint32_t EventPs) {
  assert(Stack.size() == 1 && "every call was left");
  uint64_t OverheadNs = 0;
  for (NodeId Node = 1; Node < Intervals.size(); ++Node) {
    uint64_t &SelfNs = Tree.edit(Metric::Time, Node);
    uint64_t CostNs = std::min(SelfNs, Intervals[Node] * EventPs / 1000);
    SelfNs -= CostNs;
    OverheadNs += CostNs;
  }
  return OverheadNs;
}

TracedCall TraceWindow::clipped(TracedCall Call) const {
  if (Call.SeenNs < FromNs) {
    Call.SeenNs = FromNs;
    Call.HasEntry = false;
  }
  return Call;
}

void TraceWindow::openIfReached(uint64_t Ns) {
  if (IsOpen || Ns < FromNs)
    return;
  IsOpen = true;
  for (const TracedCall &Call : Waiting)
    Next.enter(clipped(Call));
}

void TraceWindow::enter(const TracedCall &Call) {
  openIfReached(Call.SeenNs);
  if (!IsOpen)
    Waiting.push_back(Call);
  else if (Call.SeenNs <= ToNs)
    Next.enter(Call);
}

void TraceWindow::leave(const TracedCall &Call, uint64_t Ns, bool HasExit) {
  assert((IsOpen || !Waiting.empty()) && "calls nest");
  openIfReached(Ns);
  if (!IsOpen)
    Waiting.pop_back();
  else if (Call.SeenNs <= ToNs)
    Next.leave(clipped(Call), std::min(Ns, ToNs), HasExit && Ns <= ToNs);
}

} // namespace ppprofiler
