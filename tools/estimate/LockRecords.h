// A process's waits for locks and condition variables.

#ifndef PPPROFILER_TOOLS_ESTIMATE_LOCKRECORDS_H
#define PPPROFILER_TOOLS_ESTIMATE_LOCKRECORDS_H

#include "estimate/BlockCounts.h"

namespace ppprofiler {

/// Fills Process::LockWaits. The trees must have their sites.
void readLockRecords(const ProcessInput &In, const BlockTable &Blocks,
                     const NodePlaces &Places);

} // namespace ppprofiler

#endif
