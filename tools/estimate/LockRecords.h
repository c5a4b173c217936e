// A process's waits for locks and condition variables.

#ifndef PPPROFILER_TOOLS_ESTIMATE_LOCKRECORDS_H
#define PPPROFILER_TOOLS_ESTIMATE_LOCKRECORDS_H

#include "estimate/BlockCounts.h"

namespace ppprofiler {

/// Fills Process::LockWaits. The trees must have their sites. EndNs is the last
/// moment that is known of the process.
void readLockRecords(const ProcessInput &In, const BlockTable &Blocks,
                     const NodePlaces &Places, uint64_t EndNs);

/// Leaves in Later what it has gained since Earlier, a state of the same
/// process.
void subtractLockWaits(std::vector<LockWait> &Later,
                       llvm::ArrayRef<LockWait> Earlier);

} // namespace ppprofiler

#endif
