// The default mode's records, as a call tree with self times for each thread.

#ifndef PPPROFILER_TOOLS_FORMAT_NODERECORDS_H
#define PPPROFILER_TOOLS_FORMAT_NODERECORDS_H

#include "format/SiteCatalog.h"
#include "format/Trace.h"
#include "model/Profile.h"

namespace ppprofiler {

/// Threads are those of Records, in their order. Adds to the overhead and the
/// orphans of Owner.
void readNodeRecords(const Recording &File, const ProcessRecords &Records,
                     const FunctionLabels &Labels, SiteCatalog &Sites,
                     uint64_t EndNs, Process &Owner,
                     llvm::MutableArrayRef<Thread> Threads);

} // namespace ppprofiler

#endif
