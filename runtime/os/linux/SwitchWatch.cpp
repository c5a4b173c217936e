#include "SwitchWatch.h"

#include "os/Clock.h"
#include "os/Thread.h"
#include "support/Numbers.h"

namespace ppprofiler::rt::os {

static constexpr uint64_t WindowNs = 40'000'000;
/// Switches may take this part of the time.
static constexpr uint64_t PartForSwitches = 20;

/// What a burst of switches may cost beyond that. The timer serves for good.
static constexpr uint64_t BurstNs = 30'000'000;

/// Of the threads that have an event, as far as each has looked.
static uint64_t AllSwitches;

void SwitchWatch::begin(uint64_t NowNs) {
  ThreadCounts Counts = threadCounts();
  SinceNs = NowNs;
  CpuNs = threadCpuNs();
  Switches = Counts.Sleeps + Counts.Preemptions;
  SwitchesOfAll = __atomic_load_n(&AllSwitches, __ATOMIC_RELAXED);
}

bool SwitchWatch::areTooDear(uint64_t NowNs, uint64_t SwitchNs) {
  if (NowNs < SinceNs + WindowNs)
    return false;
  SwitchWatch Before = *this;
  begin(NowNs);
  uint64_t Own = Switches - Before.Switches;
  SwitchesOfAll = __atomic_add_fetch(&AllSwitches, Own, __ATOMIC_RELAXED);
  uint64_t All = SwitchesOfAll - Before.SwitchesOfAll;
  ExcessNs = lessOrZero(ExcessNs + All * SwitchNs,
                        (NowNs - Before.SinceNs) / PartForSwitches);
  return Own * SwitchNs * PartForSwitches > CpuNs - Before.CpuNs &&
         ExcessNs > BurstNs;
}

} // namespace ppprofiler::rt::os
