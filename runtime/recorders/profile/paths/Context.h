// Finds a thread's own block for what a probe hands over, which may be another
// thread's, a parent's, or a scratch block.

#ifndef PPPROFILER_RECORDERS_PROFILE_PATHS_CONTEXT_H
#define PPPROFILER_RECORDERS_PROFILE_PATHS_CONTEXT_H

#include "PathThread.h"

namespace ppprofiler::rt {

/// The thread's position. After a return it may still be in the callee, unless
/// that is timed.
Spot currentSpot(PathThread &Self);

/// Where a call through that slot comes from.
Spot callerSpot(PathThread &Self, abi::Slot &From);

/// Null if there is no room. A function that began while recording was stopped
/// gets a block where the thread is, unless it only wants to be Found.
enum class Missing { Found, Made };
Block *ownBlock(PathThread &Self, abi::BlockHeader &Header, Code *Running,
                Missing Wanted);

} // namespace ppprofiler::rt

#endif
