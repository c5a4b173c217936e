// All figures of one process of the default mode, from its records. The order
// of the steps is stated here alone.

#ifndef PPPROFILER_TOOLS_ESTIMATE_PROCESSFIGURES_H
#define PPPROFILER_TOOLS_ESTIMATE_PROCESSFIGURES_H

#include "estimate/Reading.h"
#include "format/NodePlaces.h"
#include "model/History.h"

namespace ppprofiler {

/// Fills the threads' trees, and the metrics, overhead, lock waits and orphans
/// of the process. EndNs is the last moment that is known of the process.
void computeFigures(const ProcessInput &In, uint64_t EndNs, const Reading &How);

/// The same from the history, which must hold the span. The records must be
/// without those that count.
void computeFiguresOfSpan(const ProcessInput &In, TimeSpan Span,
                          const Reading &How);

} // namespace ppprofiler

#endif
