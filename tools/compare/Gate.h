// Decides whether a change is too large to let through.

#ifndef PPPROFILER_TOOLS_COMPARE_GATE_H
#define PPPROFILER_TOOLS_COMPARE_GATE_H

#include "compare/Comparison.h"

namespace ppprofiler {

/// From the best to the worst.
enum class Verdict { Pass, Inconclusive, Fail };

/// Growth that is more than both Percent and Amount breaks the rule.
struct GateRule {
  /// As the user wrote it, only to be shown.
  std::string Text;
  Metric Measure = Metric::Calls;
  double Percent = 0;
  /// In the metric's unit.
  uint64_t Amount = 0;
  /// The user has said what is too little to matter.
  bool HasFloor = false;
};

/// FailOn is like "calls>10%,time>5ms", and MinDelta like "100,2ms".
llvm::Expected<std::vector<GateRule>> parseGate(llvm::StringRef FailOn,
                                                llvm::StringRef MinDelta);

struct Finding {
  /// NoLabel for the whole program.
  Label Row;
  Verdict Answer;
  Change Figure;
  /// Half the width of the 98% confidence interval of a change; none for an
  /// exact metric, and where one side has a single run.
  std::optional<uint64_t> NoiseNs;
  /// Where only the calls from one caller are meant.
  Label Caller = NoLabel;
};

struct RuleResult {
  GateRule Rule;
  Verdict Answer = Verdict::Pass;
  /// All that did not pass, the worst first.
  std::vector<Finding> Findings;
};

/// Less growth than this is what a longer path name or another address causes.
uint64_t leastNotableWork(const CountChanges &Work);

/// Applies each rule to the whole program and to each function, and those on
/// calls also to each cause.
std::vector<RuleResult> applyGate(llvm::ArrayRef<GateRule> Rules,
                                  const Comparison &Changes);
Verdict worstOf(llvm::ArrayRef<RuleResult> Results);

} // namespace ppprofiler

#endif
