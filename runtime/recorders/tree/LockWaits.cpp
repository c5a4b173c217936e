#include "LockWaits.h"

#include "Context.h"
#include "Stacks.h"
#include "core/Locks.h"
#include "core/Usage.h"

namespace ppprofiler::rt {

namespace {

/// Its key is the address after its block's, and its site.
struct KnownCall : PairKey {
  format::CallPlace Place;
};

/// Its key is the waiter's and the holder's place.
struct KnownWait : PairKey {
  format::LockWaitRecord *Record;
};

} // namespace

/// To unwind while a lock is held would slow the program, so the path of flat
/// code begins at its machine function.
static Node *flatNode(TreeThread &Self, const Code &Running, uint32_t Scope) {
  Node *Inner = &Self.Tree.Root;
  for (uint32_t Reached = NoScope; Inner && Reached != Scope;) {
    uint32_t Next = Scope;
    while (Running.Scopes[Next].Parent != Reached)
      Next = Running.Scopes[Next].Parent;
    if (Function *Subject = Running.Scopes[Next].Subject)
      Inner = untimedChild(Self, *Inner, *Subject);
    Reached = Next;
  }
  return Inner;
}

static const format::CallPlace *placeOf(TreeThread &Self, Frame Where) {
  PairKey Key = {addressOf(Where.Block) + 1, Where.Site};
  if (auto *Known = Self.Tree.Index.find<KnownCall>(Key.First, Key.Second))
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
  Node *In = Own ? &Own->nodeAround(Where.Scope)
                 : flatNode(Self, *Where.Running, Where.Scope);
  auto *Made = In && In->Subject ? Self.make<KnownCall>() : nullptr;
  if (!Made)
    return nullptr;
  *Made = {Key, {In->id(), Where.Running->Id, Where.Site}};
  return Self.addToIndex(*Made) ? &Made->Place : nullptr;
}

static format::LockWaitRecord *recordOf(TreeThread &Self,
                                        const format::CallPlace &Waiter,
                                        const format::CallPlace *Holder) {
  PairKey Key = {addressOf(&Waiter), addressOf(Holder)};
  if (auto *Known = Self.Tree.Index.find<KnownWait>(Key.First, Key.Second))
    return Known->Record;
  Uninterrupted Guard;
  if (!Guard || !isUnderSizeCap(Self))
    return nullptr;
  RecordBuilder<format::LockWaitRecord> Record(Self);
  auto *Made = Record ? Self.make<KnownWait>() : nullptr;
  if (!Made)
    return nullptr;
  Record->Waiter = Waiter;
  if (Holder)
    Record->Holder = *Holder;
  *Made = {Key, Record.publish(format::Tag::LockWait)};
  Self.addToIndex(*Made);
  return Made->Record;
}

static void stopWaiting(TreeThread &Self) {
  if (uintptr_t Lock = Self.Waiter.Lock)
    __atomic_sub_fetch(&Self.Shared->Locks.of(Lock).Waiters, 1,
                       __ATOMIC_RELAXED);
  Self.Waiter.Lock = 0;
}

/// Those that the thread's IdleNs does not hold yet.
static uint64_t &recentWaits(TreeThread &Self) {
  if (Self.Waiter.IdleNs != Self.Record->IdleNs)
    Self.Waiter.RecentNs = 0;
  Self.Waiter.IdleNs = Self.Record->IdleNs;
  return Self.Waiter.RecentNs;
}

void beginLockWait(TreeThread &Self, uintptr_t Lock) {
  // The last wait may have ended in a jump.
  stopWaiting(Self);
  if (Self.process().Clock.isStopped())
    return;
  Self.Waiter.Lock = Lock;
  Self.Waiter.SinceNs = Self.process().Clock.now();
  __atomic_add_fetch(&Self.Shared->Locks.of(Lock).Waiters, 1, __ATOMIC_SEQ_CST);
}

void endLockWait(TreeThread &Self, Frame Where) {
  LockWaiter Waited = Self.Waiter;
  if (!Waited.Lock)
    return;
  const LockTable::Entry &Seen = Self.Shared->Locks.of(Waited.Lock);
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
  if (auto *Record = Waiter ? recordOf(Self, *Waiter, Holder) : nullptr) {
    Record->Waits += 1;
    Record->WaitNs += Ns;
    Record->LongestNs = max(Record->LongestNs, Ns);
  }
}

// Nobody read the clock as it began, but the thread has been off its core
// since.
uint64_t findLockWait(TreeThread &Self, Frame Where, uintptr_t Lock) {
  constexpr uint64_t LeastSleepNs = 10'000;
  if (Self.Waiter.Lock == Lock)
    return 0;
  uint64_t Known = Self.Record->IdleNs + recentWaits(Self);
  uint64_t Now = Self.process().Clock.now();
  if (!updateCpuTime(Self, Now) || Self.Record->IdleNs < Known + LeastSleepNs)
    return 0;
  uint64_t Ns = Self.Record->IdleNs - Known;
  // Unless it was unlocked meanwhile, the mark is that of a later thread.
  const LockTable::Entry &Seen = Self.Shared->Locks.of(Lock);
  if (Seen.Lock != Lock || Seen.ReleasedNs < Now - Ns)
    return 0;
  beginLockWait(Self, Lock);
  Self.Waiter.SinceNs = Now - Ns;
  endLockWait(Self, Where);
  recentWaits(Self) = 0;
  return Ns;
}

void releaseLock(TreeThread &Self, Frame Where, uintptr_t Lock) {
  LockTable::Entry &Seen = Self.Shared->Locks.of(Lock);

  Seen.Lock = Lock;
  Seen.ReleasedNs = Self.process().Clock.now();
  __atomic_store_n(&Seen.Releaser, placeOf(Self, Where), __ATOMIC_RELEASE);
}

} // namespace ppprofiler::rt
