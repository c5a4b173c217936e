#include "TestFile.h"

using namespace llvm;

namespace ppprofiler {
namespace {

class Reader : public TestFile {
protected:
  format::Id node(format::Id Parent, format::Id Function, uint64_t Calls,
                  uint64_t TimedCalls, uint64_t IntervalNs,
                  uint32_t Flags = 0) {
    format::NodeRecord Record{};
    Record.Self = ++LastId;
    Record.Thread = ThreadId;
    Record.Parent = Parent;
    Record.Function = Function;
    Record.Flags = Flags;
    Record.TimedCalls = TimedCalls;
    Record.RegionNs = IntervalNs;
    Body.add(format::Tag::Node, Record);
    LastEdge = edge(Parent, LastId, Calls);
    return LastId;
  }
  size_t edge(format::Id Caller, format::Id Callee, uint64_t Calls) {
    return Body.add(format::Tag::Edge,
                    format::EdgeRecord{{}, Caller, Callee, Calls});
  }
  void attribute(format::Id Owner, format::Id Node, uint64_t Samples,
                 uint64_t SampledNs, uint64_t WaitNs = 0) {
    Body.add(format::Tag::Share,
             format::ShareRecord{{}, Owner, Node, Samples, SampledNs, WaitNs});
  }

  size_t LastEdge = 0;
};

class TimedInterval : public Reader {
protected:
  format::Id Main = node(0, function("main"), 1, 1, 1000);
  format::Id Hot = node(Main, function("hot"), 500, 0, 0);
  format::Id Warm = node(Main, function("warm"), 500, 0, 0);
};

TEST_F(TimedInterval, SamplesShrinkToFit) {
  attribute(Main, Hot, 3, 1500);
  attribute(Main, Warm, 1, 500);
  auto Rows = totals();
  EXPECT_EQ(Rows["hot"].self(Metric::Time), 750U);
  EXPECT_EQ(Rows["warm"].self(Metric::Time), 250U);
  EXPECT_EQ(Rows["main"].total(Metric::Time), 1000U);
  EXPECT_TRUE(Rows["hot"].TotalSampled.contains(Metric::Time));
  EXPECT_FALSE(Rows["main"].TotalSampled.contains(Metric::Time));
}

TEST_F(TimedInterval, WaitsComeBeforeSamples) {
  attribute(Main, Hot, 0, 0, 900);
  attribute(Main, Warm, 4, 400);
  auto Rows = totals();
  EXPECT_EQ(Rows["hot"].self(Metric::Time), 900U);
  EXPECT_EQ(Rows["warm"].self(Metric::Time), 100U);
}

TEST_F(TimedInterval, WaitsNeverExceedTheInterval) {
  attribute(Main, Hot, 0, 0, 5000);
  auto Rows = totals();
  EXPECT_EQ(Rows["hot"].self(Metric::Time), 1000U);
  EXPECT_EQ(Rows["main"].self(Metric::Time), 0U);
}

TEST_F(TimedInterval, OverheadIsOnlyWhatWasMeasured) {
  Running.OverheadNs = 7;
  attribute(Main, Hot, 3, 750);
  attribute(Main, 0, 1, 250);
  EXPECT_EQ(totals()["main"].total(Metric::Time), 750U);
  EXPECT_EQ(Read.Processes[0].OverheadNs, 257U);
}

TEST_F(TimedInterval, UnendedThreadIsChargedToTheEnd) {
  Running.Flags = 0;
  Running.Owner = Main;
  Running.AccountedNs = 1000;
  Head.EndNs = 1400;
  EXPECT_EQ(totals()["main"].total(Metric::Time), 1400U);
  // A late destructor runs after the end was noted.
  Head.EndNs = 900;
  EXPECT_EQ(totals()["main"].total(Metric::Time), 1000U);
}

TEST_F(Reader, RecursionCountsTimeOnceAndKeepsItsCallers) {
  format::Id Ping = function("ping");
  format::Id Pong = function("pong");
  format::Id Outer = node(0, Ping, 1, 1, 10);
  format::Id Middle = node(Outer, Pong, 1, 1, 20);
  format::Id Inner = node(Middle, Ping, 1, 5, 40, format::NodeRecursive);
  edge(node(Inner, Pong, 4, 4, 80, format::NodeRecursive), Inner, 4);
  auto Rows = totals();
  EXPECT_EQ(Rows["ping"].total(Metric::Time), 150U);
  EXPECT_EQ(Rows["pong"].total(Metric::Time), 140U);
  EXPECT_EQ(edges(), (std::map<std::string, uint64_t>{
                         {">ping", 1}, {"ping>pong", 5}, {"pong>ping", 5}}));
}

TEST_F(Reader, SharedEdgeTakesItsCountFromAnother) {
  format::Id Outer = node(0, function("outer"), 9, 9, 1);
  size_t Counter = LastEdge;
  format::Id Inner = node(Outer, function("inner"), 0, 0, 0);
  Body.add(format::Tag::SharedEdge,
           format::SharedEdgeRecord{{}, Outer, Inner, Body.size() - Counter});
  EXPECT_EQ(totals()["inner"].calls(), 9U);
  EXPECT_TRUE(Read.Warnings.empty());
}

TEST_F(Reader, IdentityIsSymbolFileNameAndUnit) {
  node(0, function("shared", "x/a.h"), 1, 1, 1);
  node(0, function("shared", "../y/a.h"), 2, 2, 1);
  function("local", "a.c", 1);
  function("local", "a.c", 2);
  EXPECT_EQ(totals()["shared"].calls(), 3U);
  EXPECT_EQ(
      count_if(Read.Functions, [](auto &One) { return One.Name == "local"; }),
      2);
}

TEST_F(Reader, PathOnlyNodesHaveNoRow) {
  node(0, function("beforeFork"), 0, 0, 0);
  node(node(0, 0, 0, 0, 0, format::NodeOverflow), function("late"), 3, 3, 5);
  EXPECT_EQ(totals().count("beforeFork"), 0U);
  EXPECT_EQ(edges()["(unknown callers)>late"], 3U);
}

TEST_F(Reader, SkipsWhatALaterReleaseMayAdd) {
  format::Id Main = node(0, function("main"), 1, 1, 10);
  Body.add(static_cast<format::Tag>(99), format::EdgeRecord{{}, 0, Main, 50});
  Body.add(format::Tag::Pending, format::EdgeRecord{{}, 0, Main, 50});
  Body.add(format::Tag::Edge, format::EdgeRecord{{}, 0, Main, 2},
           "a longer record");
  EXPECT_EQ(totals()["main"].calls(), 3U);
}

TEST(Records, AFieldThatTheWriterDidNotKnowIsAbsent) {
  struct Grown {
    format::RecordHeader Header;
    uint64_t Old;
    uint64_t New;
  };
  Grown Record{{16, format::Tag::Edge}, 1, 2};
  EXPECT_EQ(fieldOf(Record, &Grown::Old), 1U);
  EXPECT_EQ(fieldOf(Record, &Grown::New), std::nullopt);
  Record.Header.Size = sizeof Record;
  EXPECT_EQ(fieldOf(Record, &Grown::New), 2U);
}

TEST(Records, TextIsNeverTakenForAField) {
  format::FunctionRecord Record{};
  Record.Header.Size = 200;
  Record.Symbol = {offsetof(format::FunctionRecord, File), 100};
  EXPECT_TRUE(fieldOf(Record, &format::FunctionRecord::Symbol));
  EXPECT_FALSE(fieldOf(Record, &format::FunctionRecord::File));
}

TEST_F(Reader, WarnsOfRecordsThatNameNothing) {
  node(0, function("main"), 1, 1, 10);
  node(~format::Id{0}, function("lost"), 1, 1, 10);
  EXPECT_EQ(totals().size(), 1U);
  ASSERT_EQ(Read.Warnings.size(), 1U);
  EXPECT_NE(Read.Warnings[0].find("2 records left out"), std::string::npos);
}

TEST_F(Reader, RefusesATextOutsideItsRecord) {
  format::FunctionRecord Record{};
  Record.Symbol = {40, ~uint32_t{0}};
  size_t Start = bytes().size();
  Body.add(format::Tag::Function, Record);
  EXPECT_EQ(toString(open(bytes()).takeError()),
            "test.ppp: damaged: the record at byte " + std::to_string(Start) +
                " is too short for its contents");
}

TEST_F(Reader, IntervalIsWhatALaterCopyGained) {
  format::Id Main = node(0, function("main"), 1, 1, 10);
  format::Id Early = node(Main, function("early"), 5, 5, 50);
  Head.End = format::Ending::Snapshot;
  Head.EndNs = 60;
  Recording Before = cantFail(open(bytes()));
  edge(Main, Early, 2);
  node(Main, function("late"), 3, 3, 30);
  Head.EndNs = 90;
  Recording After = cantFail(open(bytes()));

  EXPECT_FALSE(ProfileReader().addIntervals(After, Before));
  ProfileReader Between;
  ASSERT_TRUE(Between.addIntervals(Before, After));
  Read = Between.finish();
  auto Rows = totalsOf(Read);
  EXPECT_EQ(Rows["early"].calls(), 2U);
  EXPECT_EQ(Rows["main"].calls(), 0U);
  EXPECT_EQ(Rows["main"].total(Metric::Time), 30U);
  EXPECT_EQ(Read.Processes[0].WallNs, 30U);
}

} // namespace
} // namespace ppprofiler
