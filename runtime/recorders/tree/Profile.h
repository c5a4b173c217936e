// The events of profile mode that the inline probes do not settle.

#ifndef PPPROFILER_RECORDERS_TREE_PROFILE_H
#define PPPROFILER_RECORDERS_TREE_PROFILE_H

#include "TreeThread.h"

namespace ppprofiler::rt {

EntryContexts enterProfiled(TreeThread &Self, const Site &Probe);
void exitProfiled(abi::Token Token);

/// Gives the token of the row that is then current.
abi::Token endProfiledRegion(TreeThread &Self);

/// The thread's own node for the row that it is in.
Node &currentNode(TreeThread &Self);

/// Brings the thread's account of time up to the present.
void checkpointProfile(TreeThread &Self);

} // namespace ppprofiler::rt

#endif
