#include "ThreadsRecorder.h"
#include "core/Locks.h"
#include "core/Usage.h"
#include "recorders/profile/flat/FlatPaths.h"
#include "recorders/profile/paths/Context.h"

namespace ppprofiler::rt {

static const format::CallPlace *placeOf(LinkedThread &Self, Frame Where) {
  LockCallKey Key = {Where.Block, Where.Site};
  if (const LockCall *Known = Self.LockCalls.find(Key))
    return &Known->Place;
  if (!Where.Running || !isUnderSizeCap(Self))
    return nullptr;
  Block *Own = Where.Running->IsFlat
                   ? nullptr
                   : ownBlock(Self, *Where.Block, nullptr, Missing::Found);
  if (!Where.Running->IsFlat && (!Own || Own->Running != Where.Running))
    return nullptr;
  Uninterrupted Guard;
  if (!Guard || __atomic_load_n(&Where.Running->Generation, __ATOMIC_ACQUIRE) !=
                    Self.Generation)
    return nullptr;
  // To unwind while a lock is held would slow the program, so the path of flat
  // code begins at its machine function.
  Node *In = Own ? &Own->nodeAround(Where.Scope)
                 : flatNode(Self, Self.Tree.Root, *Where.Running, Where.Scope);
  const LockCall *Made =
      In && In->Subject
          ? Self.LockCalls.add({Key, {In->id(), Where.Running->Id, Where.Site}},
                               Self)
          : nullptr;
  return Made ? &Made->Place : nullptr;
}

static format::LockWaitRecord *recordOf(LinkedThread &Self,
                                        const LockWaitKey &Key) {
  if (const KnownLockWait *Known = Self.LockWaits.find(Key))
    return Known->Record;
  Uninterrupted Guard;
  if (!Guard || !isUnderSizeCap(Self))
    return nullptr;
  RecordBuilder<format::LockWaitRecord> Record(Self);
  if (!Record)
    return nullptr;
  Record->Waiter = *Key.Waiter;
  if (Key.Holder)
    Record->Holder = *Key.Holder;
  Self.LockWaits.add({Key, Record.get()}, Self);
  return Record.publish(format::Tag::LockWait);
}

static void stopWaiting(LinkedThread &Self) {
  if (uintptr_t Lock = Self.Waiter.Lock)
    __atomic_sub_fetch(&Self.Links->Locks.of(Lock).Waiters, 1,
                       __ATOMIC_RELAXED);
  Self.Waiter.Lock = 0;
}

/// Those that the thread's IdleNs does not hold yet.
static uint64_t &recentWaits(LinkedThread &Self) {
  if (Self.Waiter.IdleNs != Self.Record->IdleNs)
    Self.Waiter.RecentNs = 0;
  Self.Waiter.IdleNs = Self.Record->IdleNs;
  return Self.Waiter.RecentNs;
}

void ThreadsRecorder::beginLockWait(Thread &Any, uintptr_t Lock) {
  auto &Self = static_cast<LinkedThread &>(Any);
  // The last wait may have ended in a jump.
  stopWaiting(Self);
  if (Self.process().Clock.isStopped())
    return;
  Self.Waiter.Lock = Lock;
  Self.Waiter.SinceNs = Self.process().Clock.now();
  __atomic_add_fetch(&Self.Links->Locks.of(Lock).Waiters, 1, __ATOMIC_SEQ_CST);
}

void ThreadsRecorder::endLockWait(Thread &Any, Frame Where) {
  auto &Self = static_cast<LinkedThread &>(Any);
  LockWaiter Waited = Self.Waiter;
  if (!Waited.Lock)
    return;
  const LockTable::Entry &Seen = Self.Links->Locks.of(Waited.Lock);
  const format::CallPlace *Holder =
      __atomic_load_n(&Seen.Releaser, __ATOMIC_ACQUIRE);
  if (Seen.Lock != Waited.Lock || Seen.ReleasedNs < Waited.SinceNs)
    Holder = nullptr;
  stopWaiting(Self);
  uint64_t Now = Self.process().Clock.now();
  uint64_t Ns =
      lessOrZero(Now, max(Waited.SinceNs, Self.recording().Record->StartNs));
  recentWaits(Self) += Ns;
  const format::CallPlace *Waiter = placeOf(Self, Where);
  if (auto *Record = Waiter ? recordOf(Self, {Waiter, Holder}) : nullptr) {
    Record->Waits += 1;
    Record->WaitNs += Ns;
    Record->LongestNs = max(Record->LongestNs, Ns);
  }
}

// Nobody read the clock as it began, but the thread has been off its core
// since.
void ThreadsRecorder::findLockWait(Thread &Any, Frame Where, uintptr_t Lock) {
  auto &Self = static_cast<LinkedThread &>(Any);
  constexpr uint64_t LeastSleepNs = 10'000;
  if (Self.Waiter.Lock == Lock)
    return;
  uint64_t Known = Self.Record->IdleNs + recentWaits(Self);
  uint64_t Now = Self.process().Clock.now();
  if (!updateCpuTime(Self, Now) || Self.Record->IdleNs < Known + LeastSleepNs)
    return;
  uint64_t Ns = Self.Record->IdleNs - Known;
  // Unless it was unlocked meanwhile, the mark is that of a later thread.
  const LockTable::Entry &Seen = Self.Links->Locks.of(Lock);
  if (Seen.Lock != Lock || Seen.ReleasedNs < Now - Ns)
    return;
  beginLockWait(Self, Lock);
  Self.Waiter.SinceNs = Now - Ns;
  endLockWait(Self, Where);
  recentWaits(Self) = 0;
  endCall(Self, {CallKind::Waiting, 0, Where}, Now - Ns);
}

void ThreadsRecorder::release(Thread &Any, Frame Where, uintptr_t Lock) {
  auto &Self = static_cast<LinkedThread &>(Any);
  LockTable::Entry &Seen = Self.Links->Locks.of(Lock);
  Seen.Lock = Lock;
  Seen.ReleasedNs = Self.process().Clock.now();
  __atomic_store_n(&Seen.Releaser, placeOf(Self, Where), __ATOMIC_RELEASE);
  Self.allowFastPath();
}

} // namespace ppprofiler::rt
