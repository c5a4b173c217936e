// The table in which one thread's probes find the calls that are not timed.

#ifndef PPPROFILER_TREE_PROBETABLE_H
#define PPPROFILER_TREE_PROBETABLE_H

#include "abi/ProbeAbi.h"

namespace ppprofiler::rt {

/// All zero bytes is an empty table. A signal handler may change it in the
/// middle of a probe, so an entry is never altered, and a table only ever gives
/// way to a larger one, and is never freed.
class ProbeTable {
public:
  /// Allocate gives zeroed memory or null. Returns whether there was room.
  bool insert(const abi::Transition &Entry, void *(*Allocate)(size_t));

  /// Whether an insertion is likely to need more memory.
  bool isFull() const;

  /// Lets the probes see the table, if there is one.
  void activate(abi::ThreadSlots &Slots) const;

private:
  bool place(const abi::Transition &Entry);
  bool grow(void *(*Allocate)(size_t));

  abi::Transition *Entries;
  size_t Capacity;
  size_t Count;
};

} // namespace ppprofiler::rt

#endif
