// The default mode's records, as a call tree with self times for each thread.

#ifndef PPPROFILER_TOOLS_FORMAT_NODERECORDS_H
#define PPPROFILER_TOOLS_FORMAT_NODERECORDS_H

#include "format/NodePlaces.h"

namespace ppprofiler {

/// Also adds to the overhead and the orphans of the process.
void readNodeRecords(const ProcessInput &In, uint64_t EndNs, bool Stitches);

} // namespace ppprofiler

#endif
