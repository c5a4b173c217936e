// All that is known of a change before any rule is applied to it: what differs
// in the whole runs, in what both sides did, and in each test.

#ifndef PPPROFILER_TOOLS_COMPARE_ASSESSMENT_H
#define PPPROFILER_TOOLS_COMPARE_ASSESSMENT_H

#include "compare/Builds.h"
#include "compare/Comparison.h"
#include "compare/Tests.h"

namespace ppprofiler {

struct TestChange {
  TestRuns Subject;
  /// Its calls leave out the functions that only inlining changed.
  FunctionChange Whole;
  /// If both sides ran it, and have work.
  std::optional<CountChanges> Work;

  const Change &work() const {
    return Work ? Work->Whole.Total : Whole.Total[Metric::Work];
  }
};

/// Refers to the runs and their view.
class Assessment {
public:
  /// Shown is a view of Compared.Both.
  Assessment(const Runs &Compared, const View &Shown);
  Assessment(const Assessment &) = delete;

  /// Of all that the runs did.
  const Comparison &all() const { return All; }
  /// Of Division::Common.
  const Comparison &common() const { return Common ? *Common : All; }
  /// Of the same, if both sides have work.
  const std::optional<CountChanges> &work() const { return Work; }
  /// What the whole runs have of work beyond work()->Whole.
  Change leftOutWork() const;
  /// The same as work(), for another of CountedMetrics, which both sides must
  /// have.
  CountChanges counts(Metric Which) const;

  llvm::ArrayRef<TestChange> tests() const { return Tests; }
  bool leavesOutHarness() const { return Parts.LeavesOutHarness; }

private:
  void assessTests();

  const Runs &Compared;
  const View &Shown;
  /// How the standard library divides its work is no concern of the user's.
  View OwnCode;
  Division Parts;
  RunTrees Trees;
  Comparison All;
  std::optional<Comparison> Common;
  CountOptions Options;
  std::optional<CountChanges> Work;
  std::vector<TestChange> Tests;
};

} // namespace ppprofiler

#endif
