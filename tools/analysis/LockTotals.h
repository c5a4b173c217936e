// Waits for locks and condition variables, added up by the line that waited.

#ifndef PPPROFILER_TOOLS_ANALYSIS_LOCKTOTALS_H
#define PPPROFILER_TOOLS_ANALYSIS_LOCKTOTALS_H

#include "analysis/SiteTotals.h"

namespace ppprofiler {

/// The innermost function of a call path that has a row, and its line.
struct CallingLine {
  /// NoLabel if it is not known.
  Label Caller = NoLabel;
  SourceLine At;

  bool operator<(const CallingLine &Other) const {
    return std::tie(Caller, At) < std::tie(Other.Caller, Other.At);
  }
};

struct WaitTotals {
  uint64_t Waits = 0;
  uint64_t Ns = 0;
  uint64_t LongestNs = 0;
};

struct LockTotals {
  CallingLine Waiter;
  /// "mutex", "read lock", "write lock" or "condition".
  llvm::StringRef Kind;
  WaitTotals All;
  /// Who ended the waits, the longest first.
  std::vector<std::pair<CallingLine, WaitTotals>> Holders;

  bool isCondition() const { return Kind == "condition"; }
};

/// Of the view's threads, the longest first.
std::vector<LockTotals> totalsByLock(const View &Shown);

} // namespace ppprofiler

#endif
