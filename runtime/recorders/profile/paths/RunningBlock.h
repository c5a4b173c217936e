// Finds the block in which a function is running, given its code. The position
// alone cannot tell: a function stores it only before a call, and no exit puts
// it back. But the function holds its block's address, in a register or in its
// frame.
//
// Call these while Uninterrupted.

#ifndef PPPROFILER_RECORDERS_PROFILE_PATHS_RUNNINGBLOCK_H
#define PPPROFILER_RECORDERS_PROFILE_PATHS_RUNNINGBLOCK_H

#include "PathThread.h"
#include "arch/Registers.h"

namespace ppprofiler::rt {

/// The thread is in Running, with those registers if they are not null. Gives
/// null if no block of the thread's can be that.
Block *runningBlock(PathThread &Self, Spot Position, Code &Running,
                    const arch::Registers *Now);

/// Where a call that returns to that address comes from. That is Position,
/// unless the caller is a fiber that has come from another thread, and has
/// stored its position there.
Spot realCaller(PathThread &Self, Spot Position, uintptr_t ReturnAddress);

} // namespace ppprofiler::rt

#endif
