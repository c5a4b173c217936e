// The figures of a process whose heap was followed.

#ifndef PPPROFILER_TOOLS_FORMAT_HEAPRECORDS_H
#define PPPROFILER_TOOLS_FORMAT_HEAPRECORDS_H

#include "format/Blocks.h"
#include "format/NodePlaces.h"
#include "model/History.h"

namespace ppprofiler {

/// They take the place of the allocations that call sites counted.
void readHeapRecords(const ProcessInput &In, const BlockTable &Blocks,
                     const NodePlaces &Places);

/// Fills Process::HeapLooksNs with the looks that lie in the span, and gives
/// what each thread's paths held then. The process must have a history. EndNs
/// is its last known moment, which counts as a look unless the process has
/// cleaned up.
std::vector<std::vector<HeldBytes>>
readHeapLooks(const ProcessInput &In, const BlockTable &Blocks,
              const NodePlaces &Places, TimeSpan Span, uint64_t EndNs);

} // namespace ppprofiler

#endif
