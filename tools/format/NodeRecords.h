// The default mode's nodes and edges, as a call tree for each thread.

#ifndef PPPROFILER_TOOLS_FORMAT_NODERECORDS_H
#define PPPROFILER_TOOLS_FORMAT_NODERECORDS_H

#include "format/Blocks.h"
#include "format/NodePlaces.h"

namespace ppprofiler {

/// Gives the threads of In their call paths with the calls of each, and no
/// other figure. Records that name a missing one are counted as orphans.
NodePlaces readNodeRecords(const ProcessInput &In, const BlockTable &Blocks);

/// The edge that holds its count; null if there is none.
const format::EdgeRecord *counterOf(const ProcessRecords &Records,
                                    const format::SharedEdgeRecord &Edge);

} // namespace ppprofiler

#endif
