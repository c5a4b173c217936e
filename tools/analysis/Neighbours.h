// What each function has of its callers and its callees.

#ifndef PPPROFILER_TOOLS_ANALYSIS_NEIGHBOURS_H
#define PPPROFILER_TOOLS_ANALYSIS_NEIGHBOURS_H

#include "analysis/Totals.h"

namespace ppprofiler {

/// One function's calls of another. Both Totals have the calls, and totals.
/// They differ only under recursion.
struct Neighbours {
  /// NoLabel where a thread starts.
  Label Caller;
  Label Callee;
  /// The caller's part of the callee's total. Each moment goes to the callee's
  /// outermost call, so its callers add up to its total.
  Totals OfCallee;
  /// The callee's part of the caller's total. Each moment goes to the caller's
  /// innermost call, so its callees and its self figure add up to its total.
  Totals OfCaller;
};

/// Ordered by caller and then callee.
std::vector<Neighbours> neighboursIn(const CallTree &Tree, size_t Labels);

} // namespace ppprofiler

#endif
