// Waits for locks and condition variables, and who ended them. Nothing marks a
// lock's holder while it is held, as that would cost every use. It is the call
// that unlocks or signals which finds that somebody waits, and leaves its
// place.

#ifndef PPPROFILER_RECORDERS_PROFILE_THREADS_LOCKWAITS_H
#define PPPROFILER_RECORDERS_PROFILE_THREADS_LOCKWAITS_H

#include "core/Recorder.h"

namespace ppprofiler::rt {

/// Locks share entries, and threads race on them. At worst a wait gets no
/// holder, or that of another lock at the same moment. All zero bytes is empty.
struct LockTable {
  struct Entry {
    uint32_t Waiters;
    uintptr_t Lock;
    const format::CallPlace *Releaser;
    uint64_t ReleasedNs;
  };
  static constexpr unsigned IndexBits = 9;
  Entry Entries[1 << IndexBits];

  Entry &of(uintptr_t Lock) {
    return Entries[Lock * 0x9e3779b97f4a7c15 >> (64 - IndexBits)];
  }
};

/// What a thread is waiting for, if anything.
struct LockWaiter {
  uintptr_t Lock;
  uint64_t SinceNs;
  /// The length of its waits since its record's IdleNs became this.
  uint64_t RecentNs;
  uint64_t IdleNs;
};

struct LockCallKey {
  const abi::BlockHeader *Block;
  uint64_t Site;
};

/// A call that waits for a lock, or releases one.
struct LockCall : LockCallKey {
  format::CallPlace Place;
};

struct LockWaitKey {
  const format::CallPlace *Waiter;
  /// Null if none was seen.
  const format::CallPlace *Holder;
};

struct KnownLockWait : LockWaitKey {
  format::LockWaitRecord *Record;
};

} // namespace ppprofiler::rt

#endif
