// What the counters of blocks mean: iterations, library calls, allocations and
// work, by node and by site.

#ifndef PPPROFILER_TOOLS_FORMAT_BLOCKCOUNTS_H
#define PPPROFILER_TOOLS_FORMAT_BLOCKCOUNTS_H

#include "format/Blocks.h"
#include "format/NodePlaces.h"
#include "format/SiteCatalog.h"
#include "format/Trace.h"

namespace ppprofiler {

/// Time inside the library call of one slot.
struct LibraryTime {
  format::Id Block;
  uint32_t Slot;
  uint64_t Ns;
};

/// Fills the columns of CountedMetrics and the sites of the threads' trees, and
/// notes the metrics in Owner. Does nothing for a process with no layouts.
void readBlockCounts(const ProcessRecords &Records, const BlockTable &Blocks,
                     const FunctionLabels &Labels, const NodePlaces &Places,
                     llvm::ArrayRef<LibraryTime> Times, SiteCatalog &Sites,
                     Process &Owner);

} // namespace ppprofiler

#endif
