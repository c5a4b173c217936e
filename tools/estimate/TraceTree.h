// A thread's events, or those of a part of its time, added up as a call tree.

#ifndef PPPROFILER_TOOLS_ESTIMATE_TRACETREE_H
#define PPPROFILER_TOOLS_ESTIMATE_TRACETREE_H

#include "format/Trace.h"

namespace ppprofiler {

/// Collapses recursion as the runtime does.
class TraceTree final : public TraceVisitor {
public:
  void enter(const TracedCall &Call) override;
  void leave(const TracedCall &Call, uint64_t Ns, bool HasExit) override;

  /// Takes the cost of an event out of each time between two events. Returns
  /// how much that was.
  uint64_t removeOverhead(uint32_t EventPs);
  CallTree take() { return Tree.take(); }

private:
  struct Frame {
    NodeId Node;
    /// The innermost node that is not recursive. It stands for the set of
    /// functions on the stack, and totals stay exact as long as a node is
    /// reused only under the same set.
    NodeId Anchor;
  };

  void chargeUntil(uint64_t Ns);

  TreeMerger Tree;
  std::vector<Frame> Stack{{RootNode, RootNode}};
  /// For each node, how many times between two events it was charged.
  std::vector<uint64_t> Intervals;
  llvm::DenseMap<Label, uint64_t> OpenCalls;
  llvm::DenseMap<std::pair<NodeId, Label>, NodeId> Recursive;
  uint64_t LastNs = 0;
};

/// Passes on a trace as if it began at FromNs and ended at ToNs.
class TraceWindow final : public TraceVisitor {
public:
  TraceWindow(TraceVisitor &Next, uint64_t FromNs, uint64_t ToNs)
      : Next(Next), FromNs(FromNs), ToNs(ToNs) {}

  void enter(const TracedCall &Call) override;
  void leave(const TracedCall &Call, uint64_t Ns, bool HasExit) override;

private:
  void openIfReached(uint64_t Ns);
  TracedCall clipped(TracedCall Call) const;

  TraceVisitor &Next;
  uint64_t FromNs;
  uint64_t ToNs;
  bool IsOpen = false;
  /// The stack, until the window opens.
  std::vector<TracedCall> Waiting;
};

} // namespace ppprofiler

#endif
