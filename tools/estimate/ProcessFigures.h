// All figures of one process of the default mode, from its records. The order
// of the steps is stated here alone.

#ifndef PPPROFILER_TOOLS_ESTIMATE_PROCESSFIGURES_H
#define PPPROFILER_TOOLS_ESTIMATE_PROCESSFIGURES_H

#include "format/NodePlaces.h"

namespace ppprofiler {

/// Fills the threads' trees, and the metrics, overhead, lock waits and orphans
/// of the process. EndNs is the last moment that is known of the process. With
/// Stitches, handed-over work goes below the path that handed it over.
void computeFigures(const ProcessInput &In, uint64_t EndNs, bool Stitches);

} // namespace ppprofiler

#endif
