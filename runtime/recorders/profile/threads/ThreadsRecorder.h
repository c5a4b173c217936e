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
  LockTable Locks;
};

struct LinkedThread : TimeThread {
  ThreadLinks *Links;
  LockWaiter Waiter;
  Map<LockCallKey, LockCall> LockCalls;
  Map<LockWaitKey, KnownLockWait> LockWaits;
  SpawnState Spawn;
  Map<HandoverKey, HandoverRoot> HandoverRoots;
};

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
  void beginLockWait(Thread &Any, uintptr_t Lock) override;
  void endLockWait(Thread &Any, Frame Where) override;
  void findLockWait(Thread &Any, Frame Where, uintptr_t Lock) override;
  void release(Thread &Any, Frame Where, uintptr_t Lock) override;

protected:
  ~ThreadsRecorder() = default;

  ThreadLinks Links = {};
};

} // namespace ppprofiler::rt

#endif
