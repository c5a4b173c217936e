// Waits for locks and condition variables, and who ended them. Nothing marks a
// lock's holder while it is held, as that would cost every use. It is the call
// that unlocks or signals which finds that somebody waits, and leaves its
// place.

#ifndef PPPROFILER_RECORDERS_TREE_LOCKWAITS_H
#define PPPROFILER_RECORDERS_TREE_LOCKWAITS_H

#include "core/Recorder.h"

namespace ppprofiler::rt {

struct TreeThread;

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

// Recorder.h says what these are for.
void beginLockWait(TreeThread &Self, uintptr_t Lock);
void endLockWait(TreeThread &Self, Frame Where);
/// Gives the length of the wait; zero for none, or one that has been begun.
uint64_t findLockWait(TreeThread &Self, Frame Where, uintptr_t Lock);
void releaseLock(TreeThread &Self, Frame Where, uintptr_t Lock);

} // namespace ppprofiler::rt

#endif
