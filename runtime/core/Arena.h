// Memory that is never freed, and never comes from the program's malloc.

#ifndef PPPROFILER_CORE_ARENA_H
#define PPPROFILER_CORE_ARENA_H

#include "support/Bytes.h"

namespace ppprofiler::rt {

/// All zero bytes is an empty arena. Its users exclude each other.
class Arena {
public:
  /// Zeroed, and on cache lines of its own if Size is a multiple of 64.
  void *allocate(size_t Size);

  template <typename T> T *make(size_t Count = 1) {
    // NOLINTNEXTLINE(bugprone-sizeof-expression): T may be a pointer.
    return static_cast<T *>(allocate(sizeof(T) * Count));
  }

  /// A terminated copy; empty if there is no memory.
  Bytes copy(Bytes Original);

  /// Makes sure that Size bytes need no further system call.
  bool reserve(size_t Size);

private:
  uintptr_t Next;
  uintptr_t End;
  size_t Mapped;
};

} // namespace ppprofiler::rt

#endif
