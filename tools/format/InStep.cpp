#include "format/InStep.h"

namespace ppprofiler {

/// Chance does not explain it if a node that is due this many samples gets less
/// than this part of them.
static constexpr double LeastSamplesDue = 25;
static constexpr double GreatestChancePart = 1.0 / 16;
static constexpr double UsualNsPerInstruction = 0.25;
/// The clock's own cost blurs the time of shorter calls.
static constexpr double LeastTrustedCallNs = 50;

void mendSamplesInStep(CallTree &Tree,
                       llvm::ArrayRef<IntervalEvidence> Evidence,
                       uint64_t TickNs) {
  auto Size = static_cast<NodeId>(Evidence.size());
  std::vector<NodeId> Owners(Size);
  std::vector<double> Missing(Size);
  std::vector<double> Wanted(Size);
  std::vector<double> Offered(Size);
  auto Sampled = [&](NodeId Node) {
    return double(
        lessOrZero(Tree.self(Metric::Time, Node),
                   Evidence[Node].IntervalNs + Tree.self(Metric::Wait, Node)));
  };
  for (NodeId Node = 1; Node < Size; ++Node) {
    const IntervalEvidence &Seen = Evidence[Node];
    bool IsHot = Tree.calls(Node) > Seen.TimedCalls;
    Owners[Node] = IsHot ? Owners[Tree.Nodes[Node].Parent] : Node;
    if (!IsHot)
      continue;
    double CallNs =
        Seen.TimedCalls ? double(Seen.IntervalNs) / double(Seen.TimedCalls) : 0;
    double Due =
        std::min(CallNs * double(Tree.calls(Node) - Seen.TimedCalls),
                 double(Tree.self(Metric::Work, Node)) * UsualNsPerInstruction);
    if (CallNs >= LeastTrustedCallNs &&
        Due >= LeastSamplesDue * double(TickNs) &&
        Sampled(Node) < Due * GreatestChancePart)
      Wanted[Owners[Node]] += Missing[Node] = Due;
    else
      Offered[Owners[Node]] += Sampled(Node);
  }

  for (NodeId Node = 1; Node < Size; ++Node) {
    NodeId Owner = Owners[Node];
    if (Owner == Node || Wanted[Owner] == 0 || Offered[Owner] == 0)
      continue;
    // The others did have samples, so they keep at least half.
    double MovedNs = std::min(Wanted[Owner], Offered[Owner] / 2);
    if (Missing[Node] > 0)
      Tree.edit(Metric::Time, Node) +=
          wholePartOf(MovedNs * Missing[Node] / Wanted[Owner]);
    else
      Tree.edit(Metric::Time, Node) -=
          wholePartOf(MovedNs * Sampled(Node) / Offered[Owner]);
  }
}

void mendFlatSamplesInStep(CallTree &Tree, NodeId First, uint64_t TickNs) {
  auto Ran = [&](NodeId Node) {
    return double(lessOrZero(Tree.self(Metric::Time, Node),
                             Tree.self(Metric::Wait, Node)));
  };
  auto Due = [&](NodeId Node) {
    return double(Tree.self(Metric::Work, Node)) * UsualNsPerInstruction;
  };
  struct Sums {
    double RanNs = 0;
    double DueNs = 0;
  };
  llvm::DenseMap<Label, Sums> ByFunction;
  Sums All;
  for (NodeId Node = First; Node < Tree.size(); ++Node) {
    for (Sums *Into : {&ByFunction[Tree.Nodes[Node].Callee], &All}) {
      Into->RanNs += Ran(Node);
      Into->DueNs += Due(Node);
    }
  }
  if (!TickNs || All.DueNs == 0)
    return;
  // A thread that is quicker than usual has fewer samples to expect.
  double Pace = std::min(All.RanNs / All.DueNs, 1.0);
  auto IsMissed = [&](NodeId Node) {
    Sums Own = ByFunction.lookup(Tree.Nodes[Node].Callee);
    return Own.DueNs * Pace >= LeastSamplesDue * double(TickNs) &&
           Own.RanNs < Own.DueNs * Pace * GreatestChancePart;
  };
  double WantedNs = 0;
  double OfferedNs = 0;
  for (NodeId Node = First; Node < Tree.size(); ++Node) {
    if (IsMissed(Node))
      WantedNs += Due(Node) * Pace;
    else
      OfferedNs += Ran(Node);
  }
  if (WantedNs == 0 || OfferedNs == 0)
    return;

  double MovedNs = std::min(WantedNs, OfferedNs / 2);
  for (NodeId Node = First; Node < Tree.size(); ++Node) {
    if (IsMissed(Node))
      Tree.edit(Metric::Time, Node) +=
          wholePartOf(MovedNs * Due(Node) * Pace / WantedNs);
    else
      Tree.edit(Metric::Time, Node) -=
          wholePartOf(MovedNs * Ran(Node) / OfferedNs);
  }
}

} // namespace ppprofiler
