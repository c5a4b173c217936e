// What samples of the stack cannot tell about flat code, estimated from its
// work.

#ifndef PPPROFILER_TOOLS_FORMAT_FLATTIME_H
#define PPPROFILER_TOOLS_FORMAT_FLATTIME_H

#include "format/BlockCounts.h"

namespace ppprofiler {

/// A node whose time, and whose counts by path, are estimates.
NodeId addEstimatedNode(CallTree &Tree, NodeId Parent, Label Callee);

/// A stack has only machine functions. This gives the functions that are
/// inlined into them their part of the time, and their place in the paths. The
/// figures move to new nodes. Blocks are the thread's own.
void placeInlinedTime(const FunctionLabels &Labels, const CountReader &Counts,
                      llvm::ArrayRef<const Block *> Blocks, CallTree &Tree);

/// A thread's time after its last sample, which is all of a short one's, goes
/// to the nodes from First on.
void spreadUnsampledTime(const format::ThreadRecord &Record, NodeId First,
                         CallTree &Tree);

} // namespace ppprofiler

#endif
