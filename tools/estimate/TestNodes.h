// The runtime gives each test and benchmark a region that the program did not
// ask for. These steps keep it out of the paths that views show, and divide a
// thread's figures by it for the gate.

#ifndef PPPROFILER_TOOLS_ESTIMATE_TESTNODES_H
#define PPPROFILER_TOOLS_ESTIMATE_TESTNODES_H

#include "estimate/BlockCounts.h"
#include "format/FlatParts.h"

namespace ppprofiler {

/// Its steps come in the order in which they are declared.
class TestNodes {
public:
  /// Call it once the nodes are read. Until restoreLabels, a test's node has
  /// the label of its caller, so that its sites and its waits are that
  /// function's.
  TestNodes(const ProcessInput &In, const NodePlaces &Places);

  /// The nodes that were added meanwhile hold flat code's counts for the whole
  /// thread, and belong to no one test.
  void noteEndOfFlatCounts();
  void restoreLabels();
  /// Fills Thread::Parts. This step may be left out.
  void divide(const BlockTable &Blocks);
  /// Gives each test's figures and callees to its caller.
  void fold();

private:
  /// A test, a benchmark or a region with items.
  struct Test {
    llvm::StringRef Name;
    /// The program did not ask for its region.
    bool IsHidden = false;
    uint64_t EndNs = 0;
  };

  struct ThreadNodes {
    /// The nodes of hidden tests, with their own labels.
    std::vector<std::pair<NodeId, Label>> Lent;
    NodeId FirstFlat = 0;
    NodeId EndOfFlat = 0;
  };

  bool isHidden(Label Own) const { return Tests.lookup(Own).IsHidden; }
  TestPart outerPart(uint32_t Thread) const;
  void divideThread(uint32_t Thread, llvm::ArrayRef<FlatParts::Part> Flat,
                    CountReader &Counts);

  const ProcessInput &In;
  const NodePlaces &Places;
  llvm::DenseMap<Label, Test> Tests;
  std::vector<ThreadNodes> Threads;
};

} // namespace ppprofiler

#endif
