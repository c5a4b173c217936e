// Confidence intervals for times that were measured several times.

#ifndef PPPROFILER_TOOLS_COMPARE_STATISTICS_H
#define PPPROFILER_TOOLS_COMPARE_STATISTICS_H

#include "compare/Comparison.h"

namespace ppprofiler {

/// Half the width of Welch's interval for the change in a measured total, which
/// chance leaves on a given side once in a hundred. None if a side has one run.
std::optional<double> noiseOf(Metric Which, const FunctionChange &Subject,
                              const FunctionChange &Whole);

/// The same for its self figure, from the runs alone.
std::optional<double> selfNoiseOf(Metric Which, const FunctionChange &Subject);

/// The second's time over the first's, with an interval like that one.
struct Ratio {
  double Estimate = 1;
  double Low = 1;
  double High = 1;
};

/// From two or more rounds, in each of which both were timed. A few rounds that
/// something else disturbed have no weight.
Ratio ratioOf(llvm::ArrayRef<Change> Rounds);

} // namespace ppprofiler

#endif
