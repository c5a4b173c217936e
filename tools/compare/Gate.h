// Decides whether a change is too large to let through. docs/gate.md states the
// rules.

#ifndef PPPROFILER_TOOLS_COMPARE_GATE_H
#define PPPROFILER_TOOLS_COMPARE_GATE_H

#include "compare/Assessment.h"
#include "compare/Rules.h"

namespace ppprofiler {

/// From the best to the worst.
enum class Verdict { Pass, Inconclusive, Fail };

struct Finding {
  /// NoLabel for the whole program or test.
  Label Row;
  Verdict Answer;
  Change Figure;
  /// Half the width of the 98% confidence interval of a change; none for an
  /// exact metric, and where one side has a single run.
  std::optional<uint64_t> NoiseNs = std::nullopt;
  /// Where only the calls from one caller are meant.
  Label Caller = NoLabel;
  /// Where the function's time in libraries broke the rule, and not Figure.
  const LibraryGrowth *Library = nullptr;
};

struct FailedTest {
  const TestChange *Test;
  /// The worst first.
  std::vector<Finding> Findings;
};

/// Refers to the assessment.
struct RuleResult {
  GateRule Rule;
  Verdict Answer = Verdict::Pass;
  /// Over all tests together: what did not pass, the worst first.
  std::vector<Finding> Findings;
  /// The one that grew by the greatest factor comes first.
  std::vector<FailedTest> Tests;
};

/// Applies each rule to the whole program, to each function and to each test,
/// and those on calls also to each cause.
std::vector<RuleResult> applyGate(llvm::ArrayRef<GateRule> Rules,
                                  const Assessment &Known);
Verdict worstOf(llvm::ArrayRef<RuleResult> Results);

} // namespace ppprofiler

#endif
