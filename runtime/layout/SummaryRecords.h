// What the summary records of CountRecords.h have grown by in format 3. Only
// the tools write these.

#ifndef PPPROFILER_LAYOUT_SUMMARYRECORDS_H
#define PPPROFILER_LAYOUT_SUMMARYRECORDS_H

#include "CountRecords.h"

namespace ppprofiler::format {

/// A FigureRecord of the metric "time". Its Value is 0, as the node holds that.
struct TimeFigureRecord {
  FigureRecord Figure;
  /// The variance of the node's self time, in square microseconds.
  uint64_t Variance;
  /// The mean time between the samples that it rests on.
  uint64_t PeriodNs;
};

/// A SiteRecord of kind 3: a line at which time was seen.
struct SpotRecord {
  SiteRecord Site;
  /// The LibraryFunctionRecord that the time was in, or 0.
  Id Library;
  uint32_t Reserved;
};

/// A SiteCountRecord of such a site.
struct SpotTimeRecord {
  SiteCountRecord Count;
  /// Parts of its Ns.
  uint64_t WaitNs;
  uint64_t SystemNs;
  uint64_t Faults;
  /// Of its Ns, as in a TimeFigureRecord.
  uint64_t Variance;
  uint64_t PeriodNs;
};

} // namespace ppprofiler::format

#endif
