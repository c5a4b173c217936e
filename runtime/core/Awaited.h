// Tells in one load that no thread waits for a lock, which is all that most
// calls that lock, unlock or signal need to know. Locks share its cells.

#ifndef PPPROFILER_CORE_AWAITED_H
#define PPPROFILER_CORE_AWAITED_H

#include "layout/CountRecords.h"

#include <stddef.h>
#include <stdint.h>

namespace ppprofiler::rt {

/// What an awaited lock's holder writes, with no other guard than that lock.
struct LockTurns {
  LockTurns *Next;
  /// Zero while it has no waiters.
  uintptr_t Address;
  /// Since the last release that woke a thread.
  bool WasTaken;
  format::AwaitedLockRecord *Record;
};

/// While a woken thread waits for a core, others may take turns on its mutex a
/// million times. Such a turn is only noted in the thread's own variables,
/// until the thread makes another hooked call.
struct QuickTurn {
  /// One in so many goes to the recorder, which reads the clock. So a holder's
  /// time may include that of a few just before it.
  static constexpr uint32_t ForEachMark = 256;

  /// For this many turns after it has found a mutex taken, a thread expects
  /// rivals on other cores, and tries a mutex before it locks it.
  static constexpr uint32_t TriesAfterWait = 1024;

  /// Zero if the thread holds none in this way.
  uintptr_t Mutex;
  uint32_t Count;
  uint32_t TriesLeft;

  /// False if this turn must go to the recorder.
  bool begin(uintptr_t Taken) {
    if (Mutex || ++Count % ForEachMark == 0)
      return false;
    Mutex = Taken;
    return true;
  }
};

/// All zero bytes says that nothing was ever awaited.
class AwaitedFilter {
public:
  static constexpr unsigned IndexBits = 10;
  static constexpr size_t CellCount = size_t{1} << IndexBits;

  static size_t indexOf(uintptr_t Lock) {
    return Lock * 0x9e3779b97f4a7c15 >> (64 - IndexBits);
  }

  bool mayBeAwaited(uintptr_t Lock) const { return cellOf(Lock) >= OneWaiter; }
  bool mayHaveBeenAwaited(uintptr_t Lock) const { return cellOf(Lock) != 0; }

  void addWaiter(uintptr_t Lock) {
    if (!__atomic_fetch_add(&Cells[indexOf(Lock)], OneWaiter, __ATOMIC_SEQ_CST))
      __atomic_fetch_or(&Cells[indexOf(Lock)], EverAwaited, __ATOMIC_RELAXED);
  }
  void removeWaiter(uintptr_t Lock) {
    __atomic_fetch_sub(&Cells[indexOf(Lock)], OneWaiter, __ATOMIC_RELAXED);
  }

  /// The one in Lock's cell that has that Address, or null.
  LockTurns *find(uintptr_t Lock, uintptr_t Address) const {
    LockTurns *Each = __atomic_load_n(&Lists[indexOf(Lock)], __ATOMIC_ACQUIRE);
    while (Each && __atomic_load_n(&Each->Address, __ATOMIC_RELAXED) != Address)
      Each = Each->Next;
    return Each;
  }
  LockTurns *find(uintptr_t Lock) const { return find(Lock, Lock); }
  /// One thread adds to a cell at a time. Nothing is ever taken out.
  void add(uintptr_t Lock, LockTurns &Unused) {
    Unused.Next = Lists[indexOf(Lock)];
    __atomic_store_n(&Lists[indexOf(Lock)], &Unused, __ATOMIC_RELEASE);
  }

private:
  static constexpr uint32_t EverAwaited = 1;
  static constexpr uint32_t OneWaiter = 2;

  uint32_t cellOf(uintptr_t Lock) const {
    return __atomic_load_n(&Cells[indexOf(Lock)], __ATOMIC_RELAXED);
  }

  uint32_t Cells[CellCount];
  LockTurns *Lists[CellCount];
};

extern AwaitedFilter Awaited __attribute__((visibility("hidden")));

} // namespace ppprofiler::rt

#endif
