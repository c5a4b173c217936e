// Finds the path of flat code, which keeps none, by unwinding the stack.

#ifndef PPPROFILER_RECORDERS_TREE_STACKS_H
#define PPPROFILER_RECORDERS_TREE_STACKS_H

#include "Observation.h"

namespace ppprofiler::rt {

// Call these while Uninterrupted.

/// As observe, but the flat functions above the innermost other function with
/// probes get nodes below that one's.
Observation observeStack(TreeThread &Self, Spot Position,
                         const os::Registers &Innermost);
/// For a thread that has called into the runtime from the call at its position.
Observation observeCaller(TreeThread &Self, Spot Position);

/// A node that only samples and waits give time to; null if there is no room.
Node *untimedChild(TreeThread &Self, Node &Parent, Function &Subject);

} // namespace ppprofiler::rt

#endif
