// Divides the time of one timed interval by what was seen inside it.
// docs/file-format.md states the rules, under "From records to times".

#ifndef PPPROFILER_TOOLS_ESTIMATE_INTERVALPARTS_H
#define PPPROFILER_TOOLS_ESTIMATE_INTERVALPARTS_H

#include "format/TimeEvidence.h"

namespace ppprofiler {

/// The time that goes to one position.
struct TimePart {
  Position At;
  uint64_t CpuNs = 0;
  /// A part of CpuNs.
  uint64_t SystemNs = 0;
  uint64_t WaitNs = 0;
  uint64_t Faults = 0;
  /// In square microseconds: that of this part alone, and what it adds to that
  /// of its node. A node that has all samples of an interval has all its time,
  /// however chance divides that among its lines.
  uint64_t Variance = 0;
  uint64_t NodeVariance = 0;
};

/// The parts, the rest and the runnable time add up to the interval.
struct DividedInterval {
  std::vector<TimePart> Parts;
  /// What no record places. It is at the owner's node.
  TimePart Rest;
  /// Time short of a core.
  uint64_t RunnableNs = 0;
};

/// LongestPeriodNs is the most time between two samples of the thread, or 0 if
/// it had none.
DividedInterval divideInterval(const OwnedInterval &Whole,
                               format::SampleSource Source,
                               uint64_t LongestPeriodNs);

} // namespace ppprofiler

#endif
