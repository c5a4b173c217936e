// Tells from a program counter which node a thread is in. The position alone
// cannot: a function stores it only before a call, and no exit puts it back.

#ifndef PPPROFILER_RECORDERS_TREE_OBSERVATION_H
#define PPPROFILER_RECORDERS_TREE_OBSERVATION_H

#include "TreeThread.h"

namespace ppprofiler::rt {

struct Observation {
  Node *In;
  /// The call that the thread is in, if its callee has no probes.
  Spot Library = {};
  /// The thread is in the runtime, on behalf of that node.
  bool IsOverhead = false;
  bool IsFlat = false;
  /// For a wait of flat code, in place of Library: its block, and which of that
  /// function's sites has waited.
  format::Id Counters = 0;
  uint32_t Site = 0;
};

/// Its cost depends on the depth of the path alone.
Observation observe(TreeThread &Self, Spot Position, uintptr_t Address);

/// For a thread that is known to be in the call at its position.
Observation observeLibraryCall(Spot Position);

} // namespace ppprofiler::rt

#endif
