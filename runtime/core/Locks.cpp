#include "Locks.h"

#include "Awaited.h"
#include "LostFile.h"
#include "Thread.h"
#include "arch/Processor.h"
#include "os/Clock.h"

namespace ppprofiler::rt {

AwaitedFilter Awaited;

enum LockState : uint32_t { Free, Taken, Contended };

// A program may recover from a stack overflow, so let that come first.
__attribute__((noinline)) Uninterrupted::StackTouched::StackTouched() {
  char Needed[1024];
  Needed[0] = 0;
  asm volatile("" : : "r"(Needed) : "memory");
}

Uninterrupted::Uninterrupted()
    : Entered(!__atomic_exchange_n(&Local.IsChanging, true, __ATOMIC_ACQUIRE)) {
  if (Local.Self)
    checkFileIsOurs(Local.Self->process());
}

Uninterrupted::~Uninterrupted() {
  PPPROFILER_ASSERT(!Entered || !Local.HoldsLock);
  if (Entered)
    __atomic_store_n(&Local.IsChanging, false, __ATOMIC_RELEASE);
}

void acquire(uint32_t &Word) { tryAcquire(Word, UINT64_MAX); }

bool tryAcquire(uint32_t &Word, uint64_t PatienceNs) {
  uint32_t Expected = Free;
  if (__atomic_compare_exchange_n(&Word, &Expected, Taken, false,
                                  __ATOMIC_ACQUIRE, __ATOMIC_RELAXED))
    return true;
  uint64_t SinceNs = os::coarseMonotonicNs();
  // The holder cannot wake anyone if it has entered a sandbox meanwhile, so a
  // sleep has an end. It grows, or a long queue would keep the holder from its
  // core.
  constexpr uint32_t LongestSleepMs = 160;
  uint32_t SleepMs = 10;
  // A thread that has waited takes the lock as Contended, as others may be
  // waiting behind it.
  while (__atomic_exchange_n(&Word, Contended, __ATOMIC_ACQUIRE) != Free) {
    if (PatienceNs != UINT64_MAX &&
        os::coarseMonotonicNs() - SinceNs >= PatienceNs)
      return false;
    if (!os::waitOn(Word, Contended, SleepMs))
      arch::spinPause();
    SleepMs = min(4 * SleepMs, LongestSleepMs);
  }
  return true;
}

void release(uint32_t &Word) {
  if (__atomic_exchange_n(&Word, Free, __ATOMIC_RELEASE) == Contended)
    os::wakeOne(Word);
}

bool ImpatientLock::tryAcquire() {
  constexpr uint64_t PatienceNs = 200'000'000;
  bool IsHeld = rt::tryAcquire(Word, IsStuck ? 0 : PatienceNs);
  IsStuck = !IsHeld;
  return IsHeld;
}

ProcessLock::ProcessLock(Process &P) {
  PPPROFILER_ASSERT(Local.IsChanging);
  if (Local.HoldsLock)
    return;
  Word = &P.recording().Lock;
  acquire(*Word);
  Local.HoldsLock = true;
  checkFileIsOurs(P);
}

ProcessLock::~ProcessLock() {
  if (!Word)
    return;
  Local.HoldsLock = false;
  release(*Word);
}

} // namespace ppprofiler::rt
