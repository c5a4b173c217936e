// What the hooks of the allocator and those of mappings share. HeapHooks.cpp
// defines it.

#ifndef PPPROFILER_ENTRY_HEAPACCESS_H
#define PPPROFILER_ENTRY_HEAPACCESS_H

#include "recorders/heap/Heap.h"

namespace ppprofiler::rt {

/// The heap, for the length of one change. It is false if the heap is not
/// followed, and in a signal handler that has interrupted another change.
class HeapAccess {
public:
  HeapAccess();
  ~HeapAccess();
  explicit operator bool() const { return Entered != nullptr; }
  Heap *operator->() const { return Entered; }
  Heap &operator*() const { return *Entered; }

  /// The call that the thread is in. Null while recording is stopped, or if
  /// there is no room.
  HeapOwner *owner(BlockKind Kind, const Frame *Asking = nullptr) const;

private:
  Heap *Entered;
};

/// Whether a call that returns there was made on behalf of an allocator whose
/// blocks are followed.
bool isAllocatorsOwnCall(uintptr_t ReturnAddress);

} // namespace ppprofiler::rt

#endif
