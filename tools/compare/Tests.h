// Divides two sets of runs among their tests, so that like is compared with
// like: a test with the test of its name, and a benchmark over as many
// iterations on both sides.

#ifndef PPPROFILER_TOOLS_COMPARE_TESTS_H
#define PPPROFILER_TOOLS_COMPARE_TESTS_H

#include "analysis/View.h"
#include "compare/Change.h"
#include <deque>

namespace ppprofiler {

/// A test, a benchmark, or a region with items.
struct TestRuns {
  std::string Name;
  BaseAndNew<bool> Ran;
  /// Every run's tree is scaled down to so many items; 0 if it has none.
  uint64_t Items = 0;
  /// Whether the runs had different numbers of items.
  bool IsScaled = false;
  /// Each run of a side that ran the test has one.
  RunTrees Trees;

  bool isInBoth() const { return Ran.Base && Ran.New; }
};

/// Its trees point into itself and into the profile.
struct Division {
  /// By name. Empty unless both sides ran tests.
  std::vector<TestRuns> Tests;
  /// All that can be compared: the tests of both sides, and what ran outside
  /// tests. None if that is everything.
  std::optional<RunTrees> Common;
  /// What a framework does outside its tests depends on which tests there are,
  /// and on how often it tries a benchmark. Then that is no part of Common.
  bool LeavesOutHarness = false;
  /// The items of each region that has more on one side, for one run.
  std::vector<Change> RegionItems;
  std::deque<CallTree> Made;
};

Division divideByTest(const Runs &Compared, const View &Shown);

/// Whether each side ran some test, or a region with items.
bool bothHaveTests(const Runs &Compared);

} // namespace ppprofiler

#endif
