// The first fields of glibc's locks, which <bits/struct_mutex.h> and
// <bits/struct_rwlock.h> declare alike for x86-64 and AArch64. They are only
// read. A wrong answer costs a wait its name, or a call a few nanoseconds.

#ifndef PPPROFILER_OS_LIBCLOCKS_H
#define PPPROFILER_OS_LIBCLOCKS_H

#include "support/Bytes.h"

namespace ppprofiler::rt::os {

struct LibcMutex {
  uint32_t Word;
  /// How often its owner has locked it, if it is recursive.
  uint32_t Depth;
  /// A thread id, or zero.
  int Owner;
  uint32_t Users;
  uint32_t Kind;

  /// Neither robust, nor with a protocol for priorities.
  bool isPlain() const {
    constexpr uint32_t RobustOrWithProtocol = 16 | 32 | 64;
    return !(Kind & RobustOrWithProtocol);
  }
  /// Whether that thread holds it, and its next lock returns at once.
  bool isReenteredBy(int Tid) const {
    constexpr uint32_t TypeBits = 3;
    constexpr uint32_t Recursive = 1;
    constexpr uint32_t ErrorChecking = 2;
    return Owner == Tid && ((Kind & TypeBits) == Recursive ||
                            (Kind & TypeBits) == ErrorChecking);
  }
  /// Whether the next unlock may wake a thread.
  bool mayHaveSleeper() const { return Word > 1; }
};

struct LibcSharedLock {
  /// The number of readers, above three flags.
  uint32_t State;
  uint32_t Unread[5];
  /// A thread id, or zero.
  int Writer;

  bool mayKeepReaderOut() const { return State & WriteLocked; }
  bool keepsWriterOut() const { return State >= WriteLocked; }
  bool hasOneReader() const { return State / OneReader == 1; }

private:
  static constexpr uint32_t WriteLocked = 2;
  static constexpr uint32_t OneReader = 8;
};

inline const LibcMutex &mutexAt(uintptr_t Address) {
  return *pointerAt<const LibcMutex>(Address);
}
inline const LibcSharedLock &sharedLockAt(uintptr_t Address) {
  return *pointerAt<const LibcSharedLock>(Address);
}

} // namespace ppprofiler::rt::os

#endif
