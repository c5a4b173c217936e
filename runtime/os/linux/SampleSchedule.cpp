#include "SampleSchedule.h"

#include "support/Assert.h"
#include "support/Numbers.h"

namespace ppprofiler::rt::os {

// After a dense start the period is steady for a second: 2,000 samples, or
// fewer if those would add more than 5% to it. From then on the period grows
// with the square of their number, until there are about 125 a second.
static constexpr uint64_t DensePeriods = 48;
static constexpr uint64_t DenseNs = 200'000;
static constexpr uint64_t SteadyForNs = 1'040'000'000;
static constexpr uint64_t ShortestSteadyNs = 520'000;
static constexpr uint64_t PeriodPerCost = 20;
/// What a sample costs after its delivery: the recorder, the return from the
/// signal, and its part of opening the next batch.
static constexpr uint64_t HandlingNs = 8'000;
/// With its variation, no period is longer than 10 ms.
static constexpr uint64_t LongestMeanNs = 8'000'000;
/// Setting up an event takes about this long after its clock has started.
static constexpr uint64_t SetupNs = 20'000;

// A sample costs as much as some twenty faults. Each stands for a fixed part of
// the faults so far, which bounds the error of every share.
static constexpr uint64_t LeastFaultPeriod = 16;
static constexpr uint64_t GreatestFaultPeriod = 4096;
static constexpr uint64_t PartOfFaults = 24;

// Steele, Lea and Flood's SplitMix64.
uint64_t SampleSchedule::draw(uint64_t Most) {
  PPPROFILER_ASSERT(Most > 0);
  uint64_t Bits = Random += 0x9e3779b97f4a7c15;
  Bits = (Bits ^ Bits >> 30) * 0xbf58476d1ce4e5b9;
  Bits = (Bits ^ Bits >> 27) * 0x94d049bb133111eb;
  return (Bits ^ Bits >> 31) % Most + 1;
}

void SampleSchedule::countDelivery(uint64_t Ns) {
  // In a longer one, the thread has probably lost its core.
  constexpr uint64_t LongestNs = 100'000;
  if (Ns > LongestNs)
    return;
  DeliverySumNs += Ns;
  ++Deliveries;
}

/// Within a quarter of Mean.
uint64_t SampleSchedule::vary(uint64_t Mean) {
  return Mean - Mean / 4 + draw(Mean / 2);
}

Batch SampleSchedule::nextOfTime(Turn Which, uint32_t PerSecond) {
  uint64_t CostNs = meanDeliveryNs() + HandlingNs;
  uint64_t SteadyNs = max(CostNs * PeriodPerCost, ShortestSteadyNs);
  uint64_t SteadyPeriods = SteadyForNs / SteadyNs;
  auto Grown = [&](uint64_t Ns) {
    return min(Ns * max(Periods, SteadyPeriods) / SteadyPeriods, LongestMeanNs);
  };
  uint64_t MeanNs = Grown(Grown(SteadyNs));
  uint32_t Samples = MostTimeSamples;
  if (PerSecond) {
    MeanNs = 1'000'000'000 / PerSecond;
  } else if (Periods < DensePeriods) {
    MeanNs = DenseNs;
    Samples = DensePeriods;
  }
  if (Which == Turn::First)
    return {SetupNs + draw(MeanNs), MeanNs, 1};
  uint64_t PeriodNs = vary(MeanNs);
  return {PeriodNs, PeriodNs, Samples};
}

static uint64_t primeFrom(uint64_t Number) {
  for (uint64_t Divisor = 2; Divisor * Divisor <= Number; ++Divisor) {
    if (Number % Divisor == 0) {
      ++Number;
      Divisor = 1;
    }
  }
  return Number;
}

Batch SampleSchedule::nextOfFaults(Turn Which) {
  uint64_t Mean =
      min(max(Faults / PartOfFaults, LeastFaultPeriod), GreatestFaultPeriod);
  if (Which == Turn::First)
    return {draw(Mean), Mean, 1};
  // A prime visits every place of a loop that faults in several by turns.
  uint64_t Period = primeFrom(vary(Mean));
  return {Period, Period, MostFaultSamples};
}

} // namespace ppprofiler::rt::os
