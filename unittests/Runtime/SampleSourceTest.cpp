#include "os/SampleSource.h"
#include "core/Settings.h"
#include "os/Clock.h"
#include "os/Process.h"
#include "os/Thread.h"

#include "gtest/gtest.h"

#include <set>
#include <sys/mman.h>
#include <thread>

using namespace ppprofiler;
using namespace ppprofiler::rt;
using Turn = os::SampleSchedule::Turn;

namespace {

constexpr uint64_t SecondNs = 1'000'000'000;

uint64_t samplesIn(os::SampleSchedule &Schedule, uint64_t Ns) {
  uint64_t Samples = 0;
  for (uint64_t Elapsed = 0; Elapsed < Ns;) {
    os::Batch Next = Schedule.nextOfTime(Turn::Later, 0);
    Elapsed += Next.Period * Next.Samples;
    Samples += Next.Samples;
    Schedule.countPeriods(Next.Samples);
  }
  return Samples;
}

TEST(SampleSchedule, StartsDenseAndThinsOut) {
  os::SampleSchedule Schedule;
  EXPECT_LE(Schedule.nextOfTime(Turn::Later, 0).Period, 250'000U);
  uint64_t First = samplesIn(Schedule, SecondNs);
  EXPECT_NEAR(First, 2000, 150);
  EXPECT_LT(First + samplesIn(Schedule, 59 * SecondNs), 23'000U);
  samplesIn(Schedule, 3600 * SecondNs);
  std::set<uint64_t> Periods;
  for (int I = 0; I < 100; ++I)
    Periods.insert(Schedule.nextOfTime(Turn::Later, 0).Period);
  EXPECT_GT(Periods.size(), 90U);
  EXPECT_LE(*Periods.rbegin(), SecondNs / 100);
}

TEST(SampleSchedule, TakesFewerWhereTheyAreDear) {
  constexpr uint64_t CostNs = 50'000;
  os::SampleSchedule Schedule;
  Schedule.countDelivery(CostNs - 8'000);
  uint64_t First = samplesIn(Schedule, SecondNs);
  EXPECT_LT(First * CostNs, SecondNs * 56 / 1000);
  EXPECT_GT(First * CostNs, SecondNs * 40 / 1000);
  EXPECT_LT((First + samplesIn(Schedule, 59 * SecondNs)) * CostNs,
            60 * SecondNs / 100);
}

TEST(SampleSchedule, KeepsAFixedRate) {
  os::SampleSchedule Schedule;
  Schedule.countPeriods(1'000'000);
  uint64_t Sum = 0;
  for (int I = 0; I < 1000; ++I)
    Sum += Schedule.nextOfTime(Turn::Later, 1000).Period;
  EXPECT_NEAR(Sum, SecondNs, SecondNs / 50.0);
}

TEST(SampleSchedule, WeighsLivesShorterThanAPeriodRightly) {
  constexpr uint64_t Lives = 100'000;
  constexpr uint64_t Faults = 3;
  os::SampleSchedule Schedule;
  uint64_t Sum = 0;
  for (uint64_t I = 0; I < Lives; ++I)
    if (os::Batch First = Schedule.nextOfFaults(Turn::First);
        First.Period <= Faults)
      Sum += First.Weight;
  EXPECT_NEAR(Sum, Lives * Faults, Lives * Faults / 50.0);
}

TEST(SamplingChoice, IsRead) {
  Settings Chosen;
  EXPECT_EQ(Chosen.read("PPPROFILER_SAMPLING=Timer"), nullptr);
  EXPECT_TRUE(Chosen.Sampling.IsOn && Chosen.Sampling.UsesTimer);
  EXPECT_EQ(Chosen.read("PPPROFILER_SAMPLING=997"), nullptr);
  EXPECT_NE(Chosen.read("PPPROFILER_SAMPLING=0"), nullptr);
  EXPECT_NE(Chosen.read("PPPROFILER_SAMPLING=10001"), nullptr);
  EXPECT_EQ(Chosen.Sampling.PerSecond, 997U);
  EXPECT_FALSE(Chosen.Sampling.UsesTimer);
}

struct Totals {
  unsigned Leisurely;
  unsigned Gaps;
  uint64_t Ns;
  uint64_t Faults;
  uint64_t FaultNs;
} Seen;

void count(const os::Sample &Taken) {
  Seen.Leisurely += Taken.Why == os::Sample::Cause::Leisurely;
  Seen.Ns += Taken.PeriodNs;
  Seen.Faults += Taken.Faults;
  Seen.FaultNs += Taken.FaultNs;
}

/// Returns the processor time that it took.
uint64_t compute(uint64_t Ns) {
  uint64_t Start = os::threadCpuNs();
  while (os::threadCpuNs() < Start + Ns)
    for (int I = 0; I < 100'000; ++I)
      asm volatile("" ::: "memory");
  return os::threadCpuNs() - Start;
}

class SampleSource : public testing::Test {
protected:
  static void SetUpTestSuite() {
    os::initialize();
    os::SampleSource::setGapHandler([] { ++Seen.Gaps; });
  }
  void SetUp() override { Seen = {}; }

  /// On a new thread, which takes the source over from the last.
  template <typename Function>
  void sample(os::SamplingChoice Choice, bool Hurries, Function Work) {
    std::thread([&] {
      {
        os::SignalsHeld Held;
        ASSERT_TRUE(Source.start(count, Choice));
        if (Hurries) {
          Source.hurry();
          Source.sampleFaults();
        }
      }
      Work();
      os::SignalsHeld Held;
      Source.stop();
    }).join();
  }

  bool hasPerfEvents() {
    sample({}, true, [] {});
    Seen = {};
    return Source.kind() == format::SampleSource::PerfEvents;
  }

  os::SampleSource Source;
};

TEST_F(SampleSource, CallsOnceUntilHurried) {
  sample({}, false, [] {
    for (int I = 0; I < 100 && !Seen.Leisurely; ++I)
      compute(SecondNs / 50);
    compute(SecondNs / 8);
  });
  EXPECT_EQ(Seen.Leisurely, 1U);
  EXPECT_EQ(Seen.Ns, 0U);
  EXPECT_EQ(Source.kind(), format::SampleSource::None);
}

TEST_F(SampleSource, TimerCountsTicksWhileSignalsAreHeld) {
  sample({true, true, 0}, true, [] {
    os::SignalsHeld Held;
    // Not by the clock: reading it can move the thread between all ticks.
    for (int I = 0; I < 400'000'000; ++I)
      asm volatile("" ::: "memory");
  });
  EXPECT_EQ(Source.kind(), format::SampleSource::Timer);
  EXPECT_GT(Seen.Ns, uint64_t{3} * os::tickNs());
}

TEST_F(SampleSource, PeriodsAddUpToTheTime) {
  if (!hasPerfEvents())
    GTEST_SKIP() << "perf events are not allowed";
  uint64_t Ns = 0;
  sample({}, true, [&] {
    for (int I = 0; I < 50; ++I) {
      Ns += compute(1'000'000);
      os::SignalsHeld Held;
      Ns += compute(1'000'000);
    }
  });
  EXPECT_NEAR(Seen.Ns, Ns, Ns / 4.0);
}

TEST_F(SampleSource, PeriodsAddUpOverShortThreads) {
  if (!hasPerfEvents())
    GTEST_SKIP() << "perf events are not allowed";
  uint64_t Ns = 0;
  for (int I = 0; I < 400; ++I)
    sample({true, false, 1000}, true, [&] { Ns += compute(500'000); });
  EXPECT_NEAR(Seen.Ns, Ns, Ns / 4.0);
}

TEST_F(SampleSource, FaultsAddUp) {
  if (!hasPerfEvents())
    GTEST_SKIP() << "perf events are not allowed";
  constexpr uint64_t Faults = 20'000;
  sample({}, true, [] {
    auto *Page =
        static_cast<volatile char *>(mmap(nullptr, 1, PROT_READ | PROT_WRITE,
                                          MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    for (uint64_t I = 0; I < Faults; ++I) {
      *Page = 1;
      madvise(const_cast<char *>(Page), 1, MADV_DONTNEED);
    }
  });
  EXPECT_NEAR(Seen.Faults, Faults, Faults / 10.0);
  EXPECT_GT(Seen.FaultNs, 0U);
  EXPECT_EQ(Seen.Gaps, 0U);
}

} // namespace
