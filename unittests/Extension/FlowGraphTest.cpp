// The counts that are derived from a spanning tree, against those of a walk.

#include "plan/FlowGraph.h"

#include <gtest/gtest.h>

#include <random>

namespace ppprofiler {
namespace {

/// A random graph, with the counts of a walk that ends where it began.
struct Walked {
  static constexpr unsigned Nodes = 9;

  explicit Walked(unsigned Seed) {
    std::mt19937 Random(Seed);
    for (unsigned Node = 0; Node < Nodes; ++Node)
      for (unsigned To : {(Node + 1) % Nodes, unsigned(Random() % Nodes)})
        Graph.Edges.push_back({Node, To, double(Random() % 100), abi::NoSource,
                               Random() % 4 > 0});
    Runs.resize(Graph.Edges.size());
    unsigned At = FlowGraph::Outside;
    for (int Step = 0; Step < 500 || At != FlowGraph::Outside; ++Step) {
      unsigned Edge = 2 * At + Random() % 2;
      ++Runs[Edge];
      At = Graph.Edges[Edge].To;
    }
  }

  void giveCounter(unsigned Edge) {
    Graph.Edges[Edge].Count = Plan.addCounter();
    Counters.push_back(Runs[Edge]);
  }

  void solve() {
    for (unsigned Edge : Graph.solve(Plan))
      Counters.push_back(Runs[Edge]);
  }

  int64_t valueOf(abi::Source Count) const {
    unsigned Index = abi::indexOfSource(Count);
    if (abi::kindOfSource(Count) == abi::SourceKind::Counter)
      return Counters.at(Index);
    if (!Index)
      return 0;
    const PlannedSum &Sum = Plan.Sums.at(Index - 1);
    return valueOf(Sum.Left) + (Sum.Subtracts ? -1 : 1) * valueOf(Sum.Right);
  }

  FlowGraph Graph{Nodes};
  CodePlan Plan;
  std::vector<int64_t> Runs;
  std::vector<int64_t> Counters;
};

TEST(FlowGraph, EveryNeededCountIsExact) {
  for (unsigned Seed = 0; Seed < 300; ++Seed) {
    Walked Walk(Seed);
    for (unsigned Edge = 0; Edge < Seed % 5; ++Edge)
      Walk.giveCounter(3 * Edge);
    Walk.solve();
    for (auto [Edge, Runs] : llvm::zip_equal(Walk.Graph.Edges, Walk.Runs))
      if (Edge.IsNeeded)
        ASSERT_EQ(Walk.valueOf(Edge.Count), Runs) << "seed " << Seed;
  }
}

TEST(FlowGraph, NoEdgeOfASpanningTreeHasACounter) {
  for (unsigned Seed = 0; Seed < 50; ++Seed) {
    Walked Walk(Seed);
    for (FlowGraph::Edge &Each : Walk.Graph.Edges)
      Each.IsNeeded = true;
    Walk.solve();
    EXPECT_EQ(Walk.Counters.size(), Walk.Runs.size() - (Walked::Nodes - 1));
  }
}

} // namespace
} // namespace ppprofiler
