// Waits for locks, and who is to blame for each part of them.
//
// A lock that nobody waits for is never marked. A thread that has to wait joins
// the lock's AwaitedLock. While that has waiters, a call that unlocks and wakes
// one charges the time for which it has held the lock to all of them:
//
//   holders   [------ compact ------]  [read]  [read]
//   waiter A      |~~~~~~~~~~~~~~~~~~~~|
//   waiter B           |~~~~~~~~~~~~~~~~~~~~~~~|
//   B blames           |-- compact -|  |read|         and nobody for the gaps
//
// Nobody holds a condition variable, a semaphore or a futex. A wait for one is
// blamed on the call that woke it. Locks are built of these, though, and hand
// over from one victim to the next. So where the waker has just been woken from
// the same kind of wait, the time up to then goes to whom the waker blamed.

#ifndef PPPROFILER_RECORDERS_PROFILE_THREADS_LOCKWAITS_H
#define PPPROFILER_RECORDERS_PROFILE_THREADS_LOCKWAITS_H

#include "CallPoints.h"
#include "core/Awaited.h"
#include "core/Locks.h"

namespace ppprofiler::rt {

struct LockWaiter;

/// The call that was to blame for a wait, and when that wait ended.
struct Cause {
  const CallPoint *Culprit;
  uint64_t UntilNs;
};

/// It changes under the guard of its cell of the AwaitedFilter, but for what
/// the lock's own holder writes: MarkNs and the LockTurns.
struct AwaitedLock : LockTurns {
  LockWaiter *Waiters;
  uint32_t WaiterCount;
  /// Its present holder has had it since no earlier than this.
  uint64_t MarkNs;
  /// For what is not held: the last call that woke, and what had woken that.
  Cause Waker;
  Cause WakersOwn;
};

struct HolderShare {
  const CallPoint *Holder;
  uint64_t Ns;
  uint64_t LongestNs;
};

/// A wait keeps this many of its holders, those with the greatest shares.
inline constexpr unsigned MostHoldersOfWait = 8;

/// A thread's wait. While On is set, the first four change under that guard.
struct LockWaiter {
  AwaitedLock *On;
  LockWaiter *Next;
  LockWaiter **Link;
  HolderShare Shares[MostHoldersOfWait];
  /// Null unless the wait is under way.
  const CallPoint *From;
  uint64_t SinceNs;
  format::LockName Name;
  format::OpenWaitRecord *Record;
  /// The last wait that it was woken from; for a futex, Lock is AnyFutex.
  uintptr_t WokenFrom;
  Cause WokenBy;
  /// Keeps a signal handler that posts from waiting for its own thread.
  bool IsBusy;
  /// How many LockWaitRecords the thread has.
  uint32_t RecordCount;
};

struct LockWaitKey {
  const CallPoint *Waiter;
  /// Null if none was seen.
  const CallPoint *Holder;
  format::LockName Lock;
};

struct KnownLockWait : LockWaitKey {
  format::LockWaitRecord *Record;
};

} // namespace ppprofiler::rt

#endif
