// The table in which one thread's probes find the calls that are not timed.

#ifndef PPPROFILER_RECORDERS_TREE_PROBETABLE_H
#define PPPROFILER_RECORDERS_TREE_PROBETABLE_H

#include "abi/ProbeAbi.h"

namespace ppprofiler::rt {

struct Node;
struct Recording;

/// Every node has a position in the table, which is its token, and its
/// transitions lie at their sites' offsets from there. A signal handler may run
/// in the middle of a probe, so a transition is never altered or moved.
///
/// All zero bytes is an empty table.
class ProbeTable {
public:
  /// Needs the ProcessLock. Zero if there is no memory.
  abi::Token addPosition(Recording &Now, Node &Holder);

  /// Drops the transitions of sites at these addresses, where another library
  /// has been loaded. Needs the ProcessLock.
  void forget(uintptr_t Start, uintptr_t End);

  /// Works for any thread's position, and for one from before a fork.
  static Node &nodeAt(abi::Token Position);

  static const abi::Transition *find(abi::Token Position,
                                     const abi::Site &Probe);

  /// Null if other transitions have taken all of this one's places.
  static abi::Transition *freePlace(abi::Token Position,
                                    const abi::Site &Probe);

  /// Keeps memory ready for when no system call may be made.
  static void reserveSpares();

private:
  struct Region;
  Region *Newest;
};

} // namespace ppprofiler::rt

#endif
