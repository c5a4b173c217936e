// The events of profile mode that the inline probes do not settle.

#ifndef PPPROFILER_TREE_PROFILE_H
#define PPPROFILER_TREE_PROFILE_H

#include "process/Thread.h"

namespace ppprofiler::rt {

Tokens enterProfiled(Thread &Self, const Site &Probe);
void exitProfiled(abi::Token Token);

/// Gives the token of the row that is then current.
abi::Token endProfiledRegion(Thread &Self);

/// The thread's own node for the row that it is in.
Node &currentNode(Thread &Self);

/// Brings the thread's account of time up to the present.
void checkpointProfile(Thread &Self);

} // namespace ppprofiler::rt

#endif
