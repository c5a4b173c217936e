#include "HeapLooks.h"

#include "core/Locks.h"
#include "core/Recorder.h"

namespace ppprofiler::rt {

using format::HeapLooks;

static constexpr uint64_t LeastGapNs = 50'000'000;
static constexpr uint64_t OldestLookNs = 900'000'000'000;

/// One that is unused or too old, or else the one whose neighbours in time are
/// nearest to each other.
static unsigned leastNeededLook(const uint64_t *LooksNs, uint64_t SinceNs,
                                uint64_t Now) {
  unsigned Chosen = 0;
  uint64_t LeastNs = UINT64_MAX;
  for (unsigned Look = 0; Look < HeapLooks; ++Look) {
    uint64_t AtNs = LooksNs[Look];
    if (AtNs <= SinceNs)
      return Look;
    uint64_t BeforeNs = SinceNs;
    uint64_t AfterNs = Now;
    for (unsigned Other = 0; Other < HeapLooks; ++Other) {
      if (LooksNs[Other] < AtNs)
        BeforeNs = max(BeforeNs, LooksNs[Other]);
      else if (LooksNs[Other] > AtNs)
        AfterNs = min(AfterNs, LooksNs[Other]);
    }
    if (AfterNs - BeforeNs < LeastNs) {
      LeastNs = AfterNs - BeforeNs;
      Chosen = Look;
    }
  }
  return Chosen;
}

void lookAtHeapIfDue(Process &P, uint64_t Now) {
  format::ProcessRecord &Record = *P.recording().Record;
  uint64_t SinceNs = max(max(Record.StartNs, Record.HeapSinceNs),
                         lessOrZero(Now, OldestLookNs));
  auto IsDue = [&] {
    uint64_t LastNs = SinceNs;
    for (const uint64_t &AtNs : Record.HeapLooksNs)
      LastNs = max(LastNs, __atomic_load_n(&AtNs, __ATOMIC_RELAXED));
    return Now >=
           LastNs + max(lessOrZero(Now, SinceNs) / HeapLooks, LeastGapNs);
  };
  if (!IsDue())
    return;
  ProcessLock Lock(P);
  if (!IsDue())
    return;
  unsigned Look = leastNeededLook(Record.HeapLooksNs, SinceNs, Now);
  __atomic_store_n(&Record.HeapLooksNs[Look], 0, __ATOMIC_SEQ_CST);
  for (const HeapOwner *Each =
           __atomic_load_n(&P.recording().HeapOwners, __ATOMIC_ACQUIRE);
       Each; Each = Each->Next)
    Each->Record->HeldBytes[Look] = Each->Record->LiveBytes;
  __atomic_store_n(&Record.HeapLooksNs[Look], Now, __ATOMIC_RELEASE);
}

} // namespace ppprofiler::rt
