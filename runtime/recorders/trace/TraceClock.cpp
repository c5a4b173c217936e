#include "TraceClock.h"

#include "support/Numbers.h"

namespace ppprofiler::rt {

Moment TraceClock::read() const {
  if (!UsesCounter) {
    uint64_t Now = ticks();
    return {Now, Now};
  }
  // An interruption between the two clocks is retried.
  constexpr uint64_t CloseEnoughTicks = 1000;
  constexpr unsigned MaxTries = 4;
  for (unsigned Try = 1;; ++Try) {
    uint64_t Before = arch::readCycleCounter();
    uint64_t Now = Source->Monotonic();
    uint64_t Span = arch::readCycleCounter() - Before;
    if (Span < CloseEnoughTicks || Try == MaxTries)
      return {Before + Span / 2, Now};
  }
}

uint64_t TraceClock::tickScale(Moment Now) const {
  uint64_t Ticks = Now.Ticks - Origin.Ticks;
  uint64_t Nanoseconds = Now.MonotonicNs - Origin.MonotonicNs;
  if (!UsesCounter || Nanoseconds >> 32 >= Ticks)
    return uint64_t{1} << 32;
  return max(arch::fixedPointRatio(Nanoseconds, Ticks), uint64_t{1});
}

uint64_t TraceClock::start(const RecordingClock &Clock) {
  constexpr uint64_t CalibrationNs = 40'000;
  constexpr unsigned ReadsPerRound = 64;
  constexpr unsigned MaxRounds = 1000;
  Source = &Clock;
  UsesCounter = os::cycleCounterIsSound();
  Moment Now = Origin = read();
  uint64_t Reads = 0;
  while (Now.MonotonicNs - Origin.MonotonicNs < CalibrationNs &&
         Reads < uint64_t{ReadsPerRound} * MaxRounds) {
    for (unsigned I = 0; I < ReadsPerRound; ++I, ++Reads)
      ticks();
    Now = read();
  }
  return (Now.MonotonicNs - Origin.MonotonicNs) * 1000 / Reads;
}

} // namespace ppprofiler::rt
