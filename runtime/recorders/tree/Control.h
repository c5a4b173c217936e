// What stopping, resetting, forking and migration do to the blocks. Probes
// count without asking, so each of these reaches into the blocks of running
// functions. All need the ProcessLock, but for beginMigration, which takes it.

#ifndef PPPROFILER_RECORDERS_TREE_CONTROL_H
#define PPPROFILER_RECORDERS_TREE_CONTROL_H

#include "TreeThread.h"

namespace ppprofiler::rt {

/// Calls now go to scratch blocks. The functions that are running keep theirs,
/// so their counters are noted, for restoreCounters to put back.
void holdCounts(TreeThread &Any);
void restoreCounters(TreeThread &Any);

void clearCounts(TreeThread &Any);

/// From now on every probe calls out.
void beginMigration(Process &P, TreeState &Shared);

/// Puts zeros in the place of a parent's blocks, but for the few words that an
/// interrupted entry has yet to read.
void leaveParentsBlocks(Process &P, TreeThread *Forking);

} // namespace ppprofiler::rt

#endif
