#include "LockHooks.h"

#include "Brackets.h"
#include "Instance.h"
#include "core/Awaited.h"
#include "os/LibcLocks.h"
#include "os/linux/LinkedImage.h"

#include <linux/futex.h>
#include <pthread.h>

namespace ppprofiler::rt {

using arch::Binding;
using format::WaitKind;
using Word = uintptr_t;

#define SAME_FIELD(Ours, OurField, Theirs, TheirField)                         \
  static_assert(offsetof(os::Ours, OurField) ==                                \
                offsetof(Theirs, __data.TheirField))
SAME_FIELD(LibcMutex, Depth, pthread_mutex_t, __count);
SAME_FIELD(LibcMutex, Owner, pthread_mutex_t, __owner);
SAME_FIELD(LibcMutex, Kind, pthread_mutex_t, __kind);
SAME_FIELD(LibcSharedLock, State, pthread_rwlock_t, __readers);
SAME_FIELD(LibcSharedLock, Writer, pthread_rwlock_t, __cur_writer);

/// glibc's pthread_mutex_trylock; null if it was not found.
static int (*TryMutex)(Word);

void prepareLockHooks() {
  TryMutex = pointerAt<int(Word)>(os::findInGlibc("pthread_mutex_trylock"));
}

/// All of these functions return an int, which is zero for success.
static bool hasFailed(Word Result) { return static_cast<int>(Result) != 0; }

/// Null unless a thread waits for the lock. A forked child has its parent's
/// until it has a thread of its own.
static LockTurns *turnsOf(Word Lock) {
  return MayUseThreadLocals && knownThread() ? Awaited.find(Lock) : nullptr;
}

void settleQuickTurn(Thread &Self) {
  Word Mutex = Local.Turn.Mutex;
  Local.Turn.Mutex = 0;
  // Only a mutex that has waiters is sure to be there still.
  if (LockTurns *Own = Awaited.find(Mutex);
      Own && os::mutexAt(Mutex).Owner == Self.Tid)
    Own->Record->OwnerTid = Self.Tid;
}

__attribute__((noinline)) static void afterTakingAwaited(Word Lock,
                                                         WaitKind Kind) {
  if (!turnsOf(Lock) ||
      (Kind == WaitKind::Mutex && os::mutexAt(Lock).Depth > 1))
    return;
  if (Thread *Self = hookedThread())
    TheProcess.Mode->takeLock(*Self, {Lock, Kind});
}

static void afterTaking(Word Lock, WaitKind Kind) {
  if (Awaited.mayBeAwaited(Lock) && MayUseThreadLocals &&
      !(Kind == WaitKind::Mutex && Local.Turn.begin(Lock)))
    afterTakingAwaited(Lock, Kind);
}

static const int *ownerOf(const LockUse &Use) {
  if (Use.Kind == WaitKind::Semaphore)
    return nullptr;
  return Use.Kind == WaitKind::Mutex ? &os::mutexAt(Use.Lock).Owner
                                     : &os::sharedLockAt(Use.Lock).Writer;
}

// The functions that need a frame are kept out of those that mostly jump.

__attribute__((noinline)) static Word
waits(Word Lock, Word B, Word C, const Binding &Called, WaitKind Kind) {
  LockUse Use = {Lock, Kind};
  Thread *Self = hookedThread();
  if (!Self ||
      (Kind == WaitKind::Mutex && os::mutexAt(Lock).isReenteredBy(Self->Tid)))
    return Called.passOn(Lock, B, C);
  TheProcess.Mode->beginLockWait(*Self, Use, ownerOf(Use));
  Bracket Call = beginBracket(Self, CallKind::Waiting, Called.Target);
  Word Result = Called.passOn(Lock, B, C);
  if (knownThread() == Self)
    TheProcess.Mode->endLockWait(*Self, hasFailed(Result));
  endBracket(Call, Called.Target);
  return Result;
}

__attribute__((noinline)) static Word
takesTurn(Word Lock, Word B, Word C, const Binding &Called, WaitKind Kind) {
  Word Result = Called.passOn(Lock, B, C);
  if (!hasFailed(Result))
    afterTaking(Lock, Kind);
  return Result;
}

template <WaitKind Kind>
static Word takes(Word Lock, Word B, Word C, const Binding &Called) {
  if (__builtin_expect(Awaited.mayBeAwaited(Lock), false))
    return takesTurn(Lock, B, C, Called, Kind);
  return Called.passOn(Lock, B, C);
}

static Word locksMutexInTime(Word Lock, Word B, Word C, const Binding &Called) {
  if (os::mutexAt(Lock).Owner)
    return waits(Lock, B, C, Called, WaitKind::Mutex);
  return takes<WaitKind::Mutex>(Lock, B, C, Called);
}

/// Another thread may take a busy mutex between a look at it and the call. To
/// try it first leaves no such gap, and for a plain one has no other effect.
__attribute__((noinline)) static Word locksBusyMutex(Word Lock, Word B, Word C,
                                                     const Binding &Called) {
  const os::LibcMutex &Mutex = os::mutexAt(Lock);
  if (!Mutex.isPlain() || !TryMutex || !MayUseThreadLocals)
    return locksMutexInTime(Lock, B, C, Called);
  if (Mutex.Owner || TryMutex(Lock) != 0) {
    Local.Turn.TriesLeft = QuickTurn::TriesAfterWait;
    return waits(Lock, B, C, Called, WaitKind::Mutex);
  }
  Local.Turn.TriesLeft -= Local.Turn.TriesLeft != 0;
  afterTaking(Lock, WaitKind::Mutex);
  return 0;
}

__attribute__((noinline)) static Word marksTurn(Word Lock, Word B, Word C,
                                                const Binding &Called) {
  Word Result = Called.passOn(Lock, B, C);
  if (!hasFailed(Result))
    afterTakingAwaited(Lock, WaitKind::Mutex);
  return Result;
}

static Word locksMutex(Word Lock, Word B, Word C, const Binding &Called) {
  const os::LibcMutex &Mutex = os::mutexAt(Lock);
  if (__builtin_expect(!Mutex.Owner && !Awaited.mayHaveBeenAwaited(Lock), true))
    return Called.passOn(Lock, B, C);
  if (Mutex.Owner || Mutex.Word || !MayUseThreadLocals || Local.Turn.TriesLeft)
    return locksBusyMutex(Lock, B, C, Called);
  // The turn is noted ahead, so that the call is a jump.
  if (!Awaited.mayBeAwaited(Lock) || Local.Turn.begin(Lock))
    return Called.passOn(Lock, B, C);
  return marksTurn(Lock, B, C, Called);
}

static Word locksForReading(Word Lock, Word B, Word C, const Binding &Called) {
  if (os::sharedLockAt(Lock).mayKeepReaderOut())
    return waits(Lock, B, C, Called, WaitKind::ReadLock);
  return takes<WaitKind::ReadLock>(Lock, B, C, Called);
}

static Word locksForWriting(Word Lock, Word B, Word C, const Binding &Called) {
  if (os::sharedLockAt(Lock).keepsWriterOut())
    return waits(Lock, B, C, Called, WaitKind::WriteLock);
  return takes<WaitKind::WriteLock>(Lock, B, C, Called);
}

/// A semaphore begins with its value.
static Word takesSemaphore(Word Lock, Word B, Word C, const Binding &Called) {
  if (!__atomic_load_n(pointerAt<uint32_t>(Lock), __ATOMIC_RELAXED))
    return waits(Lock, B, C, Called, WaitKind::Semaphore);
  return Called.passOn(Lock, B, C);
}

__attribute__((noinline)) static void beforeWaking(Word Lock, WaitKind Kind) {
  if (Thread *Self = hookedThread())
    TheProcess.Mode->release(*Self, {Lock, Kind});
}

static void beforeUnlocking(Word Lock) {
  const os::LibcMutex &Mutex = os::mutexAt(Lock);
  if (Mutex.Depth > 1)
    return;
  if (Mutex.mayHaveSleeper())
    beforeWaking(Lock, WaitKind::Mutex);
  else if (LockTurns *Own = turnsOf(Lock))
    Own->Record->OwnerTid = 0;
}

/// Only the last reader lets a writer in.
static void beforeUnlockingShared(Word Lock) {
  const os::LibcSharedLock &Shared = os::sharedLockAt(Lock);
  if (Shared.Writer || Shared.hasOneReader())
    beforeWaking(Lock, WaitKind::WriteLock);
}

static void beforeSignalling(Word Lock) {
  beforeWaking(Lock, WaitKind::Condition);
}

template <void (*Before)(Word)>
__attribute__((noinline)) static Word releasesAwaited(Word Lock, Word B, Word C,
                                                      const Binding &Called) {
  Before(Lock);
  return Called.passOn(Lock, B, C);
}

template <void (*Before)(Word)>
static Word releases(Word Lock, Word B, Word C, const Binding &Called) {
  if (__builtin_expect(Awaited.mayBeAwaited(Lock), false))
    return releasesAwaited<Before>(Lock, B, C, Called);
  return Called.passOn(Lock, B, C);
}

static Word unlocksMutex(Word Lock, Word B, Word C, const Binding &Called) {
  if (__builtin_expect(Awaited.mayBeAwaited(Lock), false)) {
    if (!MayUseThreadLocals || Local.Turn.Mutex != Lock ||
        os::mutexAt(Lock).mayHaveSleeper())
      return releasesAwaited<beforeUnlocking>(Lock, B, C, Called);
    Local.Turn.Mutex = 0;
  }
  return Called.passOn(Lock, B, C);
}

Binding::Handler lockHandlerFor(LibcCall Treatment) {
  switch (Treatment) {
  case LibcCall::LocksMutex:
    return locksMutex;
  case LibcCall::LocksMutexInTime:
    return locksMutexInTime;
  case LibcCall::TriesMutex:
    return takes<WaitKind::Mutex>;
  case LibcCall::UnlocksMutex:
    return unlocksMutex;
  case LibcCall::LocksForReading:
    return locksForReading;
  case LibcCall::TriesForReading:
    return takes<WaitKind::ReadLock>;
  case LibcCall::LocksForWriting:
    return locksForWriting;
  case LibcCall::TriesForWriting:
    return takes<WaitKind::WriteLock>;
  case LibcCall::UnlocksShared:
    return releases<beforeUnlockingShared>;
  case LibcCall::TakesSemaphore:
    return takesSemaphore;
  case LibcCall::Signals:
    return releases<beforeSignalling>;
  default:
    return nullptr;
  }
}

void beforeConditionWait(Thread &Self, const arch::OpenCall &Call) {
  if (Word Mutex = Call.Registers[1]; Awaited.mayBeAwaited(Mutex))
    beforeUnlocking(Mutex);
  TheProcess.Mode->beginLockWait(Self, {Call.Registers[0], WaitKind::Condition},
                                 nullptr);
}

void afterConditionWait(Thread &Self, const arch::OpenCall &Call) {
  TheProcess.Mode->endLockWait(Self, hasFailed(Call.Result));
  afterTaking(Call.Registers[1], WaitKind::Mutex);
}

static int commandOf(Word Operation) {
  return static_cast<int>(Operation) & FUTEX_CMD_MASK;
}

bool isFutexWake(Word Operation) {
  int Command = commandOf(Operation);
  return Command == FUTEX_WAKE || Command == FUTEX_WAKE_BITSET ||
         Command == FUTEX_WAKE_OP || Command == FUTEX_REQUEUE ||
         Command == FUTEX_CMP_REQUEUE || Command == FUTEX_UNLOCK_PI;
}

static bool isFutexWait(Word Operation) {
  int Command = commandOf(Operation);
  return Command == FUTEX_WAIT || Command == FUTEX_WAIT_BITSET ||
         Command == FUTEX_LOCK_PI;
}

void beforeFutex(Thread &Self, const arch::OpenCall &Call) {
  LockUse Use = {Call.Registers[1], WaitKind::Futex};
  if (isFutexWait(Call.Registers[2]))
    TheProcess.Mode->beginLockWait(Self, Use, nullptr);
  else if (isFutexWake(Call.Registers[2]) && Awaited.mayBeAwaited(Use.Lock))
    TheProcess.Mode->release(Self, Use);
}

void afterFutex(Thread &Self, const arch::OpenCall &Call) {
  if (isFutexWait(Call.Registers[2]))
    TheProcess.Mode->endLockWait(Self, hasFailed(Call.Result));
}

} // namespace ppprofiler::rt
