#include "ThreadsRecorder.h"
#include "recorders/profile/time/Intervals.h"

namespace ppprofiler::rt {

/// Some locks give each waiter a futex of its own, so all count as one.
static constexpr uintptr_t AnyFutex = 1;

namespace {

/// The guard of a lock's cell, unless it cannot be had.
class CellHeld {
public:
  CellHeld(LinkedThread &Self, uintptr_t Lock)
      : Guard(Self.Links->LockGuards[AwaitedFilter::indexOf(Lock)]),
        IsHeld(Guard.tryAcquire()) {}
  ~CellHeld() {
    if (IsHeld)
      Guard.release();
  }
  explicit operator bool() const { return IsHeld; }

private:
  ImpatientLock &Guard;
  bool IsHeld;
};

/// False in a signal handler that has interrupted this file's code.
class Busy {
public:
  explicit Busy(LinkedThread &Self)
      : Flag(Self.Waiter.IsBusy), Entered(!Flag && !Local.IsChanging) {
    Flag |= Entered;
    signalFence();
  }
  ~Busy() {
    signalFence();
    Flag &= !Entered;
  }
  explicit operator bool() const { return Entered; }

private:
  bool &Flag;
  bool Entered;
};

} // namespace

static AwaitedLock *findAwaited(uintptr_t Lock) {
  return static_cast<AwaitedLock *>(Awaited.find(Lock));
}

static void setOwner(AwaitedLock &Lock, int Tid) {
  __atomic_store_n(&Lock.Record->OwnerTid, Tid, __ATOMIC_SEQ_CST);
}

static AwaitedLock *unusedInCellOf(LinkedThread &Self, uintptr_t Lock) {
  if (LockTurns *Unused = Awaited.find(Lock, 0))
    return static_cast<AwaitedLock *>(Unused);
  Uninterrupted Guard;
  AwaitedLock *Made = Guard ? Self.make<AwaitedLock>() : nullptr;
  if (!Made)
    return nullptr;
  RecordBuilder<format::AwaitedLockRecord> Record(Self);
  if (!Record)
    return nullptr;
  Record->Self = Self.recording().newId();
  Made->Record = Record.publish(format::Tag::AwaitedLock);
  Awaited.add(Lock, *Made);
  return Made;
}

static bool join(LinkedThread &Self, uintptr_t Address) {
  CellHeld Held(Self, Address);
  if (!Held)
    return false;
  AwaitedLock *Lock = findAwaited(Address);
  if (!Lock) {
    Lock = unusedInCellOf(Self, Address);
    if (!Lock)
      return false;
    // Whoever has the lock took it before this wait.
    Lock->WasTaken = true;
    Lock->MarkNs = 0;
    Lock->Waker = {};
    Lock->Record->OwnerTid = 0;
    __atomic_store_n(&Lock->Address, Address, __ATOMIC_RELEASE);
  }
  LockWaiter &Own = Self.Waiter;
  Own.On = Lock;
  Own.Next = Lock->Waiters;
  Own.Link = &Lock->Waiters;
  if (Own.Next)
    Own.Next->Link = &Own.Next;
  Lock->Waiters = &Own;
  ++Lock->WaiterCount;
  Awaited.addWaiter(Address);
  return true;
}

static void addShare(LockWaiter &Waiter, const CallPoint *Holder, uint64_t Ns) {
  HolderShare *Least = Waiter.Shares;
  for (HolderShare &Each : Waiter.Shares) {
    if (Each.Holder == Holder) {
      Each = {Holder, Each.Ns + Ns, max(Each.LongestNs, Ns)};
      return;
    }
    Least = Each.Ns < Least->Ns ? &Each : Least;
  }
  if (Ns > Least->Ns)
    *Least = {Holder, Ns, Ns};
}

static void blameWaker(LockWaiter &Own, const AwaitedLock &Lock, uint64_t Now) {
  if (!Lock.Waker.Culprit || Lock.Waker.UntilNs < Own.SinceNs)
    return;
  uint64_t Ns = lessOrZero(Now, Own.SinceNs);
  uint64_t InheritedNs =
      min(lessOrZero(Lock.WakersOwn.UntilNs, Own.SinceNs), Ns);
  if (InheritedNs)
    addShare(Own, Lock.WakersOwn.Culprit, InheritedNs);
  addShare(Own, Lock.Waker.Culprit, Ns - InheritedNs);
}

/// False if the thread is still among the waiters of a lock. WokenAtNs is zero
/// unless a waker is to be blamed.
static bool leave(LinkedThread &Self, uint64_t WokenAtNs = 0) {
  LockWaiter &Own = Self.Waiter;
  Own.From = nullptr;
  if (!Own.On)
    return true;
  Own.Record->Awaited = 0;
  AwaitedLock &Lock = *Own.On;
  CellHeld Held(Self, Lock.Address);
  if (!Held)
    return false;
  if (WokenAtNs)
    blameWaker(Own, Lock, WokenAtNs);
  *Own.Link = Own.Next;
  if (Own.Next)
    Own.Next->Link = Own.Link;
  Own.On = nullptr;
  Awaited.removeWaiter(Lock.Address);
  PPPROFILER_ASSERT(Lock.WaiterCount);
  if (!--Lock.WaiterCount)
    __atomic_store_n(&Lock.Address, 0, __ATOMIC_RELAXED);
  return true;
}

void forgetLockWait(LinkedThread &Self) {
  leave(Self);
  Self.Waiter.WokenFrom = 0;
}

static format::LockName nameOf(Process &P, const LockUse &Use) {
  if (!format::isHeld(Use.Kind))
    return {Use.Kind, 0, 0};
  Module *Home = moduleAround(P, Use.Lock);
  if (Home && Home->IsAttached &&
      Home->Generation != P.recording().Generation) {
    if (Uninterrupted Guard; Guard) {
      ProcessLock Lock(P);
      recordModule(P, Home);
    }
  }
  if (!Home || !Home->IsAttached || !Home->Id ||
      Home->Generation != P.recording().Generation)
    return {Use.Kind, 0, Use.Lock};
  return {Use.Kind, Home->Id, Use.Lock - Home->Bias};
}

static bool addOpenWait(LinkedThread &Self) {
  Uninterrupted Guard;
  if (!Guard)
    return false;
  RecordBuilder<format::OpenWaitRecord> Record(Self);
  if (!Record)
    return false;
  Record->Thread = Self.Record->Self;
  Self.Waiter.Record = Record.publish(format::Tag::OpenWait);
  return true;
}

void ThreadsRecorder::beginLockWait(Thread &Any, const LockUse &Use,
                                    const int *Owner) {
  auto &Self = static_cast<LinkedThread &>(Any);
  LockWaiter &Own = Self.Waiter;
  Process &P = Self.process();
  Busy Guard(Self);
  // The last wait may have ended in a jump.
  if (!Guard || !leave(Self) || !Use.Lock || P.Clock.isStopped())
    return;
  const CallPoint *From = callingPoint(Self, Use.Told);
  if (!From || !From->Call.Node || (!Own.Record && !addOpenWait(Self)))
    return;
  Own.Name = nameOf(P, Use);
  zeroBytes(Own.Shares, sizeof(Own.Shares));
  Own.SinceNs = P.Clock.now();
  if (!join(Self, Use.Lock))
    return;
  Own.From = From;
  // A holder that comes or goes from now on tells of that itself.
  for (int Told = -1; Owner;) {
    int Tid = __atomic_load_n(Owner, __ATOMIC_SEQ_CST);
    if (Tid == Told || !Tid)
      break;
    setOwner(*Own.On, Told = Tid);
  }
  Own.Record->Waiter = From->Call;
  Own.Record->IsForItself = Owner && *Owner == Self.Tid;
  Own.Record->Lock = Own.Name;
  Own.Record->SinceNs = Own.SinceNs;
  __atomic_store_n(&Own.Record->Awaited, Own.On->Record->Self,
                   __ATOMIC_RELEASE);
}

/// A program may have a lock in each of a million objects. Past a few of them,
/// only a long wait is worth a record that tells its lock from the others.
static bool isWorthAName(const LockWaiter &Own, uint64_t WaitNs) {
  constexpr uint32_t RecordsForAnyWait = 256;
  constexpr uint32_t RecordsForLongWaits = 4096;
  constexpr uint64_t LongWaitNs = 1'000'000;
  return Own.Name.Module ||
         Own.RecordCount <
             (WaitNs < LongWaitNs ? RecordsForAnyWait : RecordsForLongWaits);
}

static format::LockWaitRecord *recordOf(LinkedThread &Self, LockWaitKey Key,
                                        uint64_t WaitNs) {
  const KnownLockWait *Known = Self.LockWaits.find(Key);
  if (!Known && !isWorthAName(Self.Waiter, WaitNs)) {
    Key.Lock.Address = 0;
    Known = Self.LockWaits.find(Key);
  }
  if (Known)
    return Known->Record;
  Uninterrupted Guard;
  if (!Guard || !isUnderSizeCap(Self))
    return nullptr;
  RecordBuilder<format::LockWaitRecord> Record(Self);
  if (!Record)
    return nullptr;
  Record->Waiter = Key.Waiter->Call;
  if (Key.Holder)
    Record->Holder = Key.Holder->Call;
  Record->Lock = Key.Lock;
  Record->Self = Self.recording().newId();
  Self.LockWaits.add({Key, Record.get()}, Self);
  ++Self.Waiter.RecordCount;
  return Record.publish(format::Tag::LockWait);
}

/// Gives the holder with the greatest share, or null. A reset may have cut the
/// wait to Ns, which is then less than the sum of its shares.
static const CallPoint *recordWait(LinkedThread &Self, const CallPoint &From,
                                   uint64_t Ns, uint64_t Now) {
  const LockWaiter &Own = Self.Waiter;
  const HolderShare *Greatest = Own.Shares;
  for (const HolderShare &Each : Own.Shares)
    Greatest = Each.Ns > Greatest->Ns ? &Each : Greatest;
  uint64_t LeftNs = Ns;
  auto Record = [&](const HolderShare &Share) {
    uint64_t PartNs = min(Share.Ns, LeftNs);
    bool Counts = Share.Holder == Greatest->Holder;
    LeftNs -= PartNs;
    auto *Sums = PartNs || Counts
                     ? recordOf(Self, {&From, Share.Holder, Own.Name}, Ns)
                     : nullptr;
    if (!Sums)
      return;
    Sums->WaitNs += PartNs;
    Sums->LongestHoldNs = max(Sums->LongestHoldNs, min(Share.LongestNs, Ns));
    Sums->Waits += Counts;
    Sums->LongestNs = max(Sums->LongestNs, Counts ? Ns : 0);
    if (!Local.IsAccounting) {
      Accounting Scope;
      rememberLockWait(Self, Sums->Self, PartNs, Now);
    }
  };
  for (const HolderShare &Each : Own.Shares)
    if (Each.Holder)
      Record(Each);
  Record({nullptr, LeftNs, 0});
  return Greatest->Holder;
}

void ThreadsRecorder::endLockWait(Thread &Any, bool HasFailed) {
  auto &Self = static_cast<LinkedThread &>(Any);
  LockWaiter &Own = Self.Waiter;
  Busy Guard(Self);
  const CallPoint *From = Own.From;
  if (!Guard || !From)
    return;
  bool IsHeld = format::isHeld(Own.Name.Kind);
  uintptr_t Lock = Own.On->Address;
  uint64_t Now = Self.process().Clock.now();
  if (!leave(Self, IsHeld || HasFailed ? 0 : Now))
    return;
  if (IsHeld && !HasFailed)
    takeLock(Self, {Lock, Own.Name.Kind});
  uint64_t Ns =
      lessOrZero(Now, max(Own.SinceNs, Self.recording().Record->StartNs));
  // A call that fails sooner than this has not slept.
  constexpr uint64_t LeastSleepNs = 10'000;
  if (HasFailed && Ns < LeastSleepNs)
    return;
  const CallPoint *Culprit = recordWait(Self, *From, Ns, Now);
  if (IsHeld || !Culprit)
    return;
  Own.WokenFrom = Own.Name.Kind == format::WaitKind::Futex ? AnyFutex : Lock;
  Own.WokenBy = {Culprit, Now};
}

void ThreadsRecorder::takeLock(Thread &Self, const LockUse &Use) {
  AwaitedLock *Lock = findAwaited(Use.Lock);
  // Readers hold it together, from when the first of them took it.
  bool IsShared = Use.Kind == format::WaitKind::ReadLock;
  if (!Lock || (IsShared && Lock->WasTaken))
    return;
  Lock->MarkNs = Self.process().Clock.now();
  Lock->WasTaken = true;
  Lock->Record->OwnerTid = IsShared ? 0 : Self.Tid;
}

static void chargeHold(AwaitedLock &Lock, const CallPoint *Holder,
                       uint64_t Now) {
  // A long queue is not gone through for a hold that is shorter than that
  // takes.
  constexpr uint32_t ShortQueue = 8;
  constexpr uint64_t NsForEachWaiter = 100;
  if (Holder && (Lock.WaiterCount <= ShortQueue ||
                 Now >= Lock.MarkNs + NsForEachWaiter * Lock.WaiterCount))
    for (LockWaiter *Each = Lock.Waiters; Each; Each = Each->Next)
      addShare(*Each, Holder, lessOrZero(Now, max(Each->SinceNs, Lock.MarkNs)));
  Lock.MarkNs = Now;
  Lock.WasTaken = false;
  Lock.Record->OwnerTid = 0;
}

void ThreadsRecorder::release(Thread &Any, const LockUse &Use) {
  auto &Self = static_cast<LinkedThread &>(Any);
  Self.allowFastPath();
  Busy Guard(Self);
  if (!Guard || !findAwaited(Use.Lock))
    return;
  uint64_t Now = Self.process().Clock.now();
  CallPoint *Own = callingPoint(Self, Use.Told);
  if (Own && !Own->Call.Node)
    Own = nullptr;
  bool IsHeld = format::isHeld(Use.Kind);
  // Otherwise each pair of a pool's threads would need a record.
  const CallPoint *Point = Own && IsHeld ? &firstOfItsPath(Self, *Own) : Own;
  CellHeld Held(Self, Use.Lock);
  AwaitedLock *Lock = Held ? findAwaited(Use.Lock) : nullptr;
  if (!Lock)
    return;
  if (IsHeld)
    return chargeHold(*Lock, Point, Now);
  bool PassesOn = Self.Waiter.WokenFrom ==
                  (Use.Kind == format::WaitKind::Futex ? AnyFutex : Use.Lock);
  Lock->Waker = {Point, Now};
  Lock->WakersOwn = PassesOn ? Self.Waiter.WokenBy : Cause();
}

void ThreadsRecorder::skipRequest(Thread &Any) {
  static_cast<LinkedThread &>(Any).allowFastPath();
}

} // namespace ppprofiler::rt
