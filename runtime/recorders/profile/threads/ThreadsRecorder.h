// How threads wait for each other, and give each other work.

#ifndef PPPROFILER_RECORDERS_PROFILE_THREADS_THREADSRECORDER_H
#define PPPROFILER_RECORDERS_PROFILE_THREADS_THREADSRECORDER_H

#include "Handover.h"
#include "LockWaits.h"
#include "recorders/profile/time/TimeRecorder.h"

namespace ppprofiler::rt {

/// What the threads of one recording share.
struct ThreadLinks {
  Handovers Handed;
  SharedCallPoints Points;
  ImpatientLock LockGuards[AwaitedFilter::CellCount];
};

struct LinkedThread : TimeThread {
  ThreadLinks *Links;
  LockWaiter Waiter;
  OwnCallPoints Points;
  Map<LockWaitKey, KnownLockWait> LockWaits;
  SpawnState Spawn;
  Map<HandoverKey, HandoverRoot> HandoverRoots;
};

/// Ends a wait that the thread has left by a jump, or by being cancelled.
void forgetLockWait(LinkedThread &Self);

class ThreadsRecorder : public TimeRecorder {
public:
  // Handover.cpp
  ThreadOrigin originOfThisThread(Process &P) override;
  bool beginThread(Thread &Any) override;
  void endThread(Thread &Any) override;
  void beginSpawn(Thread &Any, uintptr_t Place) override;
  void endSpawn(Thread &Any, uintptr_t Handle) override;
  void handOver(Thread &Any, uintptr_t Address) override;
  // LockWaits.cpp
  void beginLockWait(Thread &Any, const LockUse &Use,
                     const int *Owner) override;
  void endLockWait(Thread &Any, bool HasFailed) override;
  void takeLock(Thread &Any, const LockUse &Use) override;
  void release(Thread &Any, const LockUse &Use) override;
  void skipRequest(Thread &Any) override;

protected:
  ~ThreadsRecorder() = default;

  ThreadLinks Links = {};
};

} // namespace ppprofiler::rt

#endif
