#include "Quota.h"

#include "Syscall.h"
#include "os/Memory.h"

namespace ppprofiler::rt::os {

/// Zeroed in a forked child.
static struct Totals {
  uint32_t Generation;
  uint64_t Signals;
  uint64_t LockedBytes;
} *Held;

uint32_t Quota::begin() {
  static uint32_t Generations;
  if (!Held) {
    void *Page = mapPages(pageSize());
    if (!Page || !wipeOnFork(Page, pageSize()))
      return 0;
    Held = static_cast<Totals *>(Page);
  }
  if (!Held->Generation)
    Held->Generation = ++Generations;
  return Held->Generation;
}

uint32_t Quota::generation() { return Held->Generation; }

static uint64_t allowedSignals() {
  constexpr uint64_t LeftToProgram = 1024;
  return lessOrZero(limitOf(RLIMIT_SIGPENDING, 0), LeftToProgram) / 4;
}

static uint64_t allowedLockedBytes() {
  // The kernel lets a user have this much for perf events beyond the limit.
  constexpr uint64_t Free = Megabyte / 2;
  return max(limitOf(RLIMIT_MEMLOCK, 0) / 4, Free);
}

void Quota::set(uint32_t NewSignals, uint32_t NewBytes) {
  __atomic_add_fetch(&Held->Signals, uint64_t{NewSignals} - Signals,
                     __ATOMIC_RELAXED);
  __atomic_add_fetch(&Held->LockedBytes, uint64_t{NewBytes} - LockedBytes,
                     __ATOMIC_RELAXED);
  Signals = NewSignals;
  LockedBytes = NewBytes;
}

bool Quota::hold(uint32_t WantedSignals, uint32_t WantedBytes) {
  if (isSandboxed())
    return false;
  Quota Before = *this;
  set(WantedSignals, WantedBytes);
  // Events leave half of the signals to the timers of later threads.
  uint64_t Allowed = allowedSignals() / (WantedBytes ? 2 : 1);
  if (__atomic_load_n(&Held->Signals, __ATOMIC_RELAXED) <= Allowed &&
      (!WantedBytes || __atomic_load_n(&Held->LockedBytes, __ATOMIC_RELAXED) <=
                           allowedLockedBytes()))
    return true;
  set(Before.Signals, Before.LockedBytes);
  return false;
}

void Quota::reduceTo(uint32_t KeptSignals) {
  set(min(Signals, KeptSignals), 0);
}

} // namespace ppprofiler::rt::os
