// The rules of a gate, as the user writes them.

#ifndef PPPROFILER_TOOLS_COMPARE_RULES_H
#define PPPROFILER_TOOLS_COMPARE_RULES_H

#include "model/Metric.h"
#include "llvm/Support/Error.h"
#include <vector>

namespace ppprofiler {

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
  /// For a percentage of work, which judges the time in libraries too: the
  /// least growth of that which matters.
  std::optional<uint64_t> LeastLibraryNs;
};

/// FailOn is like "calls>10%,time>5ms", and MinDelta like "100,2ms".
llvm::Expected<std::vector<GateRule>> parseGate(llvm::StringRef FailOn,
                                                llvm::StringRef MinDelta);

} // namespace ppprofiler

#endif
