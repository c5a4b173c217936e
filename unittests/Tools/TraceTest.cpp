#include "TestFile.h"

using namespace llvm;

namespace ppprofiler {
namespace {

class Traced : public TestFile {
protected:
  Traced() {
    Head.RecordingMode = format::Mode::Trace;
    Head.EndNs = 100000;
  }

  static uint64_t enter(format::Id Function, uint64_t Ticks) {
    return traceEvent(format::EventKind::Enter, Function, Ticks);
  }
  static uint64_t leave(uint64_t Ticks) {
    return traceEvent(format::EventKind::Exit, 0, Ticks);
  }
  static uint64_t stillOpen(format::Id Function) {
    return traceEvent(format::EventKind::Open, Function, 1);
  }
  void block(uint64_t Sequence, uint64_t StartNs, uint32_t Depth,
             ArrayRef<uint64_t> Events) {
    Body.addBlock({{}, ThreadId, 0, Sequence, 0, StartNs, TickScale, Depth, 0},
                  Events);
  }

  uint64_t TickScale = uint64_t{1} << 32U;
  format::Id Main = function("main");
  format::Id Work = function("work");
};

TEST_F(Traced, BlocksAreOrderedBySequence) {
  block(2, 500, 2,
        {stillOpen(Main), stillOpen(Work), leave(100), 0, leave(150)});
  block(0, 0, 0, {enter(Work, 0)});
  block(1, 0, 0, {enter(Main, 0), enter(Work, 200)});
  auto Rows = totals();
  EXPECT_EQ(Rows["work"].calls(), 1U);
  EXPECT_EQ(Rows["work"].total(Metric::Time), 400U);
  EXPECT_EQ(Rows["main"].total(Metric::Time), 650U);
  EXPECT_TRUE(Read.Warnings.empty());
}

TEST_F(Traced, LostStartGivesPathsButNoCalls) {
  block(9, 50000, 3,
        {stillOpen(Main), enter(Work, 10), leave(20), leave(30), leave(40),
         enter(Work, 50), leave(60), leave(70)});
  EXPECT_EQ(totals()["main"].total(Metric::Time), 70U);
  EXPECT_EQ(edges(),
            (std::map<std::string, uint64_t>{{">main", 0},
                                             {"main>(unknown callers)", 0},
                                             {"(unknown callers)>work", 1},
                                             {"main>work", 1}}));
  ASSERT_EQ(Read.Warnings.size(), 1U);
  EXPECT_NE(Read.Warnings[0].find("only the end of the run"),
            std::string::npos);
}

TEST_F(Traced, ClockThatJumpsGivesNoNegativeOrHugeTime) {
  block(1, 0, 0,
        {enter(Main, 0), enter(Work, 900), leave(100), enter(Work, 950),
         leave(uint64_t{1} << 39U)});
  block(2, 1000, 1, {leave(10)});
  auto Rows = totals();
  EXPECT_EQ(Rows["work"].total(Metric::Time), 50U);
  EXPECT_EQ(Rows["main"].total(Metric::Time), 1010U);
}

TEST_F(Traced, UnbalancedEventsStillNest) {
  Running.Flags = 0;
  block(1, 0, 0, {leave(1), enter(Main, 1000), enter(Work, 2000)});
  EXPECT_EQ(totals()["main"].total(Metric::Time), 99000U);
  // A killed process has no end but its last event.
  Head.EndNs = 0;
  EXPECT_EQ(totals()["main"].total(Metric::Time), 1000U);
}

TEST_F(Traced, LongBlocksDoNotOverflow) {
  TickScale = uint64_t{5} << 30U;
  Head.EndNs = uint64_t{1} << 50U;
  block(1, 0, 0, {enter(Main, 0), leave(800000000000)});
  EXPECT_EQ(totals()["main"].total(Metric::Time), 1000000000000U);
}

TEST_F(Traced, DeepRecursionIsCollapsed) {
  std::vector<uint64_t> Events(2000, leave(1000));
  for (uint64_t Depth = 0; Depth < 1000; ++Depth)
    Events[Depth] = enter(Depth % 2 ? Work : Main, Depth);
  block(1, 0, 0, Events);
  EXPECT_EQ(totals()["work"].total(Metric::Time), 999U);
  EXPECT_EQ(Read.Threads[0].Tree.size(), 5U);
  EXPECT_EQ(edges(),
            (std::map<std::string, uint64_t>{
                {">main", 1}, {"main>work", 500}, {"work>main", 499}}));
}

TEST_F(Traced, OverheadCoversTheLostStartToo) {
  Head.EventPs = 20000;
  block(9, 900, 0, {enter(Main, 0), leave(100)});
  EXPECT_EQ(totals()["main"].self(Metric::Time), 80U);
  EXPECT_EQ(Read.Processes[0].OverheadNs, 200U);
}

TEST_F(Traced, CostOfEventsNeverMakesATimeNegative) {
  Head.EventPs = 20000;
  block(1, 0, 0, {enter(Main, 0), enter(Work, 100), leave(105), leave(200)});
  auto Rows = totals();
  EXPECT_EQ(Rows["work"].self(Metric::Time), 0U);
  EXPECT_EQ(Rows["main"].self(Metric::Time), 155U);
  EXPECT_EQ(Read.Processes[0].OverheadNs, 45U);
}

} // namespace
} // namespace ppprofiler
