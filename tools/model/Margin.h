// How far chance may have moved a time that samples estimate.

#ifndef PPPROFILER_TOOLS_MODEL_MARGIN_H
#define PPPROFILER_TOOLS_MODEL_MARGIN_H

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace ppprofiler {

/// Half of a normal distribution's 95% interval, in standard deviations.
inline constexpr double DeviationsFor95Percent = 1.96;

/// All 0 for a time that is exact.
struct Margin {
  /// One time in twenty, code that runs for so many periods gets no sample.
  static constexpr unsigned UnseenPeriods = 3;

  /// In square microseconds.
  uint64_t Variance = 0;
  /// The mean time between samples.
  uint64_t PeriodNs = 0;

  /// For the sum of two times.
  void operator+=(const Margin &Other) {
    Variance += Other.Variance;
    PeriodNs = std::max(PeriodNs, Other.PeriodNs);
  }

  /// Half the width of the 95% interval. The second term is for few samples,
  /// which understate their own variance.
  uint64_t errorNs() const {
    return static_cast<uint64_t>(std::min(
        std::hypot(DeviationsFor95Percent * std::sqrt(double(Variance)) * 1000,
                   UnseenPeriods * double(PeriodNs)),
        1e18));
  }
};

} // namespace ppprofiler

#endif
