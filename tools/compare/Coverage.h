// Whether the runs hold enough for a verdict. Calls that were never recorded
// look like calls that were never made, so a gate must refuse to judge them.

#ifndef PPPROFILER_TOOLS_COMPARE_COVERAGE_H
#define PPPROFILER_TOOLS_COMPARE_COVERAGE_H

#include "compare/Gate.h"

namespace ppprofiler {

/// Names the programs of the base runs that a new run lacks; empty if none.
std::string missingPrograms(const Runs &Compared);

/// Fails unless both sides have the metric, and have it for the same functions.
llvm::Error checkCounts(const Runs &Compared, Metric Which);

/// Says why Answer cannot be believed, if it cannot.
llvm::Error checkCoverage(const Runs &Compared, const View &Shown,
                          const Assessment &Known, Verdict Answer);

} // namespace ppprofiler

#endif
