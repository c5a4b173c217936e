// The figures of a process whose heap was followed.

#ifndef PPPROFILER_TOOLS_FORMAT_HEAPRECORDS_H
#define PPPROFILER_TOOLS_FORMAT_HEAPRECORDS_H

#include "format/Blocks.h"
#include "format/NodePlaces.h"

namespace ppprofiler {

/// They take the place of the allocations that call sites counted.
void readHeapRecords(const ProcessInput &In, const BlockTable &Blocks,
                     const NodePlaces &Places);

} // namespace ppprofiler

#endif
