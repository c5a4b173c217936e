#include "format/UnsampledTime.h"

namespace ppprofiler {
namespace {

/// The time that untimed calls would take if they were like the timed ones.
struct Expectation {
  /// In the node's own code.
  double OwnNs = 0;
  /// Below the node, leaving out the timed intervals there.
  double BelowNs = 0;
  /// The part of BelowNs that is in the node's own untimed calls, and so in the
  /// interval of a node above.
  double PassedUpNs = 0;
  /// What the node's interval gives to the nodes below.
  double GivenNs = 0;
  /// The fraction of each child's OwnNs and PassedUpNs that it receives.
  double Granted = 0;
};

} // namespace

static void expect(Expectation &Node, const IntervalEvidence &Seen,
                   uint64_t Calls, uint64_t BlindNs) {
  auto Timed = double(Seen.TimedCalls);
  auto Untimed = double(lessOrZero(Calls, Seen.TimedCalls));
  if (Untimed > 0)
    Node.PassedUpNs = Node.BelowNs * (Untimed / (Timed + Untimed));
  double InsideNs = Node.BelowNs - Node.PassedUpNs;
  uint64_t BusyNs = lessOrZero(Seen.IntervalNs, Seen.WaitNs);
  if (Timed > 0)
    Node.OwnNs = std::max(double(BusyNs) - InsideNs, 0.0) / Timed * Untimed;

  // Any more than BlindNs that no sample saw was spent waiting.
  auto UnseenNs = double(std::min(lessOrZero(BusyNs, Seen.SampledNs), BlindNs));
  if (UnseenNs > 0)
    Node.GivenNs = std::min(UnseenNs, InsideNs * UnseenNs /
                                          (UnseenNs + double(Seen.SampledNs)));
}

void divideUnsampledTime(CallTree &Tree,
                         llvm::ArrayRef<IntervalEvidence> Evidence,
                         uint64_t BlindNs) {
  std::vector<Expectation> Expected(Tree.size());
  for (NodeId Node = Tree.size() - 1; Node != RootNode; --Node) {
    Expectation &Own = Expected[Node];
    expect(Own, Evidence[Node], Tree.calls(Node), BlindNs);
    Own.GivenNs = std::min(Own.GivenNs, double(Tree.self(Metric::Time, Node)));
    Expected[Tree.Nodes[Node].Parent].BelowNs += Own.OwnNs + Own.PassedUpNs;
  }

  // What a node keeps is what is left once its children have theirs, so no
  // rounding changes a total.
  for (NodeId Node = RootNode + 1; Node < Tree.size(); ++Node) {
    Expectation &Own = Expected[Node];
    NodeId Parent = Tree.Nodes[Node].Parent;
    double Granted = Expected[Parent].Granted;
    if (Own.BelowNs > 0)
      Own.Granted = (Own.GivenNs + Granted * Own.PassedUpNs) / Own.BelowNs;
    uint64_t Ns = wholePartOf(Granted * (Own.OwnNs + Own.PassedUpNs),
                              Tree.self(Metric::Time, Parent));
    if (Ns == 0)
      continue;
    Tree.edit(Metric::Time, Parent) -= Ns;
    Tree.edit(Metric::Time, Node) += Ns;
    Tree.Nodes[Parent].SelfSampled.insert(Metric::Time);
    Tree.Nodes[Node].SelfSampled.insert(Metric::Time);
    Tree.Nodes[Node].TotalSampled.insert(Metric::Time);
  }
}

} // namespace ppprofiler
