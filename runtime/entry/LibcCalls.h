// The functions of glibc whose calls are hooked, and how each is treated.

#ifndef PPPROFILER_ENTRY_LIBCCALLS_H
#define PPPROFILER_ENTRY_LIBCCALLS_H

#include <stdint.h>

namespace ppprofiler::rt {

/// Each takes only integers and pointers, at most six unless its comment says
/// otherwise, and returns at most one.
enum class LibcCall : uint8_t {
  Unlisted,
  // As in CallKind.
  System,
  Waiting,
  Buffered,
  /// Buffered, with seven arguments.
  BufferedWithSeven,
  /// Waiting, with seven arguments.
  WaitingWithSeven,
  /// Waiting if it is to wait for a lock, else System.
  Fcntl,
  /// Buffered, unless the stream's buffer is enough.
  Fread,
  Fwrite,
  /// By the number of the call. It has seven arguments.
  Syscall,
  /// Not bracketed, but it may install a filter of system calls.
  Prctl,
  /// Not bracketed, but no sample may stay pending.
  Exec,
  // Each of these makes a task that may share the thread's variables.
  Vfork,
  Clone,
  /// Waiting, and it unlocks its second argument meanwhile.
  WaitsForCondition,
  /// System, and the heap is told.
  Maps,
  Unmaps,
  Remaps,
  Protects,

  // The rest take up to three arguments, and take nanoseconds unless the object
  // that they are given shows otherwise.
  LocksMutex,
  LocksMutexInTime,
  TriesMutex,
  UnlocksMutex,
  LocksForReading,
  TriesForReading,
  LocksForWriting,
  TriesForWriting,
  UnlocksShared,
  TakesSemaphore,
  /// A condition variable or a semaphore.
  Signals,
  ReadsCharacter,
  WritesCharacter,
};

LibcCall findLibcCall(const char *Symbol);

} // namespace ppprofiler::rt

#endif
