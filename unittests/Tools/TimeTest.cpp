// Intervals, samples and waits, made by hand, as times by node, by line and by
// library function.

#include "TestFile.h"
#include "analysis/Lines.h"
#include "export/Exports.h"
#include "export/ViewFile.h"
#include "layout/Details.h"
#include "support/Text.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"
#include <deque>

using namespace llvm;
using ppprofiler::format::Id;
using ppprofiler::format::Tag;

namespace ppprofiler {
namespace {

constexpr uint64_t Ms = 1'000'000;

/// A thread that perf_event_open samples once a millisecond.
class Time : public TestFile {
protected:
  Time() {
    Head.Flags = format::ProcessHasWaits;
    Running.Source = format::SampleSource::PerfEvents;
    Outside.Flags = format::NodeOutside;
  }

  /// The record stays open to change until the file is read.
  format::NodeRecord &node(Id Parent, Id Function, uint64_t Calls) {
    format::NodeRecord &Record = Nodes.emplace_back();
    Record.Self = ++LastId;
    Record.Thread = ThreadId;
    Record.Parent = Parent;
    Record.Function = Function;
    Body.add(Tag::Edge, format::EdgeRecord{{}, Parent, Record.Self, Calls});
    return Record;
  }
  format::NodeRecord &timed(Id Parent, StringRef Name, uint64_t Ns) {
    format::NodeRecord &Record = node(Parent, function(Name), 1);
    Record.TimedCalls = 1;
    Record.RegionNs = Ns;
    return Record;
  }
  Id hot(Id Parent, StringRef Name) {
    return node(Parent, function(Name), 1000).Self;
  }
  format::TimeRecord &seen(const format::NodeRecord &Owner, Id Node,
                           uint32_t Samples = 0) {
    format::TimeRecord &Record = Times.emplace_back();
    Record.Self = ++LastId;
    Record.Owner = Owner.Self;
    Record.Node = Node;
    Record.Flags = Node ? 0U : format::TimeInProfiler;
    Record.Samples = Samples;
    Record.UserNs = Samples * Ms;
    Record.SquaresUs = Samples * uint64_t{1000 * 1000};
    return Record;
  }

  /// Its place 1 is a call of memcpy at a.c:7, and its place 2 is grammar.y:3.
  Id layout() {
    std::vector<Id> Texts;
    for (StringRef Name : {"memcpy", "a.c", "grammar.y"}) {
      format::TextRecord Record{{}, Texts.emplace_back(++LastId), 0, {}};
      std::string Tail;
      Record.Bytes = RecordWriter::append(Tail, Record, Name);
      Body.add(Tag::Text, Record, Tail);
    }
    // Each number is below 128, and so its own LEB128.
    std::string Sites{1, 8, 0, 1, 0, format::SiteMayBeLibrary, 1, 2, 7, 1};
    std::string FourEmptyLists(8, 0);
    std::string Lines{1, 3, 0, 3, 3};
    format::LayoutRecord Record{};
    Record.Self = ++LastId;
    std::string Tail;
    Record.Details =
        RecordWriter::append(Tail, Record, Sites + FourEmptyLists + Lines);
    Record.Texts = RecordWriter::append(
        Tail, Record,
        {reinterpret_cast<char *>(Texts.data()), Texts.size() * sizeof(Id)});
    Body.add(Tag::Layout, Record, Tail);
    return Record.Self;
  }
  Id libraryFunction(StringRef Symbol, uint64_t Address) {
    format::ModuleRecord Library{{}, ++LastId, 0, {}, {}};
    std::string Tail;
    Library.Path = RecordWriter::append(Tail, Library, "/nowhere/libc.so.6");
    Body.add(Tag::Module, Library, Tail);
    format::LibraryFunctionRecord Record{
        {}, ++LastId, Library.Self, Address, {}};
    Tail.clear();
    Record.Symbol = RecordWriter::append(Tail, Record, Symbol);
    Body.add(Tag::LibraryFunction, Record, Tail);
    return Record.Self;
  }

  std::string file() {
    RecordWriter Fixed = Body;
    for (const format::NodeRecord &Record : Nodes)
      Body.add(Tag::Node, Record);
    for (const format::TimeRecord &Record : Times)
      Body.add(Tag::Time, Record);
    std::string Bytes = bytes();
    Body = Fixed;
    return Bytes;
  }
  void read(ArrayRef<std::string> Files) {
    ProfileReader Reader;
    for (const std::string &Bytes : Files)
      Reader.add(cantFail(open(Bytes)));
    Read = Reader.finish();
    Rows = totalsOf(Read);
  }
  void read() { read(file()); }
  uint64_t self(const char *Name, Metric Which = Metric::Time) {
    return Rows.count(Name) ? Rows[Name].self(Which) : 0;
  }
  uint64_t errorNs(const char *Name) { return Rows[Name].SelfChance.errorNs(); }
  json::Object report(const ViewOptions &Options = {}) {
    std::string Text;
    raw_string_ostream Out(Text);
    writeReportJson(Out, cantFail(View::create(Read, Options)), SortKey::Name,
                    0);
    return std::move(*cantFail(json::parse(Text)).getAsObject());
  }

  std::deque<format::NodeRecord> Nodes;
  std::deque<format::TimeRecord> Times;
  format::NodeRecord &Outside = node(0, 0, 0);
  format::NodeRecord &Main = timed(0, "main", 100 * Ms);
  std::map<std::string, Totals> Rows;
};

TEST_F(Time, SamplesWithinTheirNoiseAreScaledToFit) {
  seen(Main, hot(Main.Self, "a"), 60);
  seen(Main, hot(Main.Self, "b"), 30);
  read();
  EXPECT_NEAR(self("a"), 100 * Ms * 2 / 3.0, 1);
  EXPECT_EQ(self("a") + self("b"), 100 * Ms);
  EXPECT_EQ(Rows.size(), 3U);
  EXPECT_EQ(Read.Processes[0].Samples, 90U);
}

TEST_F(Time, WhatChanceCannotExplainHasARow) {
  seen(Main, hot(Main.Self, "a"), 50);
  read();
  // Fifty interrupts may have taken a millisecond.
  EXPECT_EQ(self("a"), 51 * Ms);
  EXPECT_EQ(self("(not sampled)"), 49 * Ms);
  EXPECT_EQ(self("(not sampled)", Metric::System), 49 * Ms);
  EXPECT_EQ(Rows["(not sampled)"].calls(), 0U);
  EXPECT_EQ(Rows["main"].total(Metric::Time), 100 * Ms);
}

TEST_F(Time, TheSamplersOwnInterruptsMakeNoRow) {
  format::TimeRecord &Fast = seen(Main, hot(Main.Self, "a"), 900);
  Fast.UserNs = 85 * Ms;
  Fast.SquaresUs = 900 * 95 * 95;
  read();
  EXPECT_EQ(self("a"), 100 * Ms);
}

TEST_F(Time, WithoutSamplesOnlyTheTimeBeforeThemIsTheOwners) {
  hot(Main.Self, "a");
  Main.BeforeSamplesNs = 10 * Ms;
  read();
  EXPECT_EQ(self("main"), 10 * Ms);
  EXPECT_EQ(self("(not sampled)"), 90 * Ms);
  EXPECT_EQ(self("(not sampled)", Metric::System), 0U);
  EXPECT_EQ(errorNs("a"), 90 * Ms);
}

TEST_F(Time, AShortRestMakesNoRow) {
  hot(Main.Self, "a");
  Main.RegionNs = 500'000;
  Main.WaitNs = Main.BlockedNs = 3000;
  read();
  EXPECT_EQ(self("main"), 500'000U);
  EXPECT_EQ(Rows.size(), 2U);
}

TEST_F(Time, AnOwnerWithoutUntimedCalleesIsExact) {
  timed(Main.Self, "child", 5 * Ms);
  seen(Main, Main.Self, 20);
  Main.RegionNs += Main.WaitNs = Main.BlockedNs = 40 * Ms;
  read();
  EXPECT_EQ(self("main"), 140 * Ms);
  EXPECT_EQ(self("main", Metric::Wait), 40 * Ms);
  EXPECT_NEAR(self("main", Metric::System), 80 * Ms, Ms);
  EXPECT_EQ(errorNs("main"), 0U);
  EXPECT_EQ(Rows.size(), 2U);
}

TEST_F(Time, ManyTimedCallsHaveTheMarginOfTheProfilersPart) {
  seen(Main, Main.Self, 96);
  seen(Main, 0, 4);
  read();
  EXPECT_EQ(errorNs("main"), 0U);
  Main.TimedCalls = 40000;
  read();
  EXPECT_EQ(self("main"), 96 * Ms);
  EXPECT_NEAR(errorNs("main"), std::hypot(1.96 * 2, 3) * Ms, 1000);
}

TEST_F(Time, KernelTimeGoesToItsBoundsAndNoFurther) {
  Id Touch = hot(Main.Self, "touch");
  Id Print = hot(Main.Self, "print");
  format::TimeRecord &Faults = seen(Main, Touch, 10);
  Faults.Faults = 5000;
  Faults.FaultNs = 60 * Ms;
  // The call has 20 ms of user code, in two records, and 30 in the kernel.
  seen(Main, Print, 5).BufferedNs = 50 * Ms;
  seen(Main, Print, 15);
  seen(Main, hot(Main.Self, "write")).SystemNs = 10 * Ms;
  read();
  EXPECT_EQ(self("touch", Metric::System), 30 * Ms);
  EXPECT_EQ(self("touch"), 40 * Ms);
  EXPECT_EQ(self("touch", Metric::Faults), 5000U);
  EXPECT_EQ(self("print", Metric::System), 30 * Ms);
  EXPECT_EQ(self("write", Metric::System), 10 * Ms);

  Main.RegionNs = 300 * Ms;
  read();
  EXPECT_EQ(self("touch", Metric::System), 60 * Ms);
  EXPECT_EQ(self("print", Metric::System), 30 * Ms);
  EXPECT_NEAR(self("(not sampled)"), 170 * Ms, Ms);
}

TEST_F(Time, ATimerPlacesNeitherKernelTimeNorFaults) {
  Running.Source = format::SampleSource::Timer;
  seen(Main, hot(Main.Self, "print"), 20).BufferedNs = 100 * Ms;
  read();
  EXPECT_NEAR(self("print"), 20 * Ms, Ms);
  json::Object Report = report();
  const json::Object &Row = *Report.getArray("functions")->back().getAsObject();
  EXPECT_TRUE(Row.get("self_error_ns"));
  EXPECT_FALSE(Row.get("self_system_ns") || Row.get("page_faults"));
  EXPECT_EQ(
      Report.getArray("processes")->front().getAsObject()->getString("sampler"),
      "timer");
}

TEST_F(Time, SleepThatNoRecordPlacesHasARow) {
  seen(Main, hot(Main.Self, "nap")).WaitNs = 30 * Ms;
  Main.WaitNs = Main.BlockedNs = 100 * Ms;
  read();
  EXPECT_EQ(self("nap", Metric::Wait), 30 * Ms);
  EXPECT_EQ(self("(waiting, not placed)", Metric::Wait), 70 * Ms);
}

TEST_F(Time, TimeShortOfACoreGoesByCpuTime) {
  format::NodeRecord &Cheap = timed(Main.Self, "cheap", 203 * Ms);
  Cheap.WaitNs = 202 * Ms;
  read();
  EXPECT_EQ(self("cheap"), 3 * Ms);
  EXPECT_EQ(self("main", Metric::Cpu), 100 * Ms);
  EXPECT_EQ(self("main", Metric::Wait), 200 * Ms);
}

TEST_F(Time, UnplacedWaitingIsNoSleepIfTheThreadWasRunnable) {
  seen(Main, hot(Main.Self, "a"), 60);
  Main.WaitNs = Main.BlockedNs = 40 * Ms;
  Running.RunnableNs = 30 * Ms;
  read();
  EXPECT_EQ(self("a", Metric::Wait), 30 * Ms);
  EXPECT_EQ(self("(waiting, not placed)"), 10 * Ms);
}

TEST_F(Time, AnOpenWaitGoesToItsCall) {
  Id Nap = hot(Main.Self, "nap");
  seen(Main, Main.Self, 100);
  Running.Flags = 0;
  Running.Owner = Main.Self;
  Running.CpuNs = Running.AccountedNs = Running.WaitingSinceNs = 100 * Ms;
  Running.WaitingIn = seen(Main, Nap).Self;
  Head.EndNs = 400 * Ms;
  read();
  EXPECT_EQ(self("nap", Metric::Wait), 300 * Ms);
  EXPECT_EQ(Rows["main"].total(Metric::Time), 400 * Ms);
}

TEST_F(Time, NeitherTheProfilerNorAHostIsInAnyRow) {
  seen(Main, hot(Main.Self, "a"), 75);
  seen(Main, 0, 25);
  Outside.RegionNs = 900 * Ms;
  Outside.WaitNs = Outside.BlockedNs = 400 * Ms;
  seen(Outside, Outside.Self, 200);
  seen(Outside, hot(0, "callback"), 50);
  read();
  EXPECT_EQ(Rows["main"].total(Metric::Time), 75 * Ms);
  EXPECT_EQ(Read.Processes[0].OverheadNs, 25 * Ms);
  EXPECT_NEAR(self("callback"), 50 * Ms, Ms);
  EXPECT_EQ(Rows.size(), 3U);
  EXPECT_TRUE(Read.Warnings.empty());
}

TEST_F(Time, VariancesAddAndAFunctionWithoutSamplesHasAMargin) {
  seen(Main, hot(Main.Self, "a"), 50);
  seen(Main, hot(Main.Self, "b"), 50);
  Id Rare = function("rare");
  for (Id Parent : {Main.Self, hot(Main.Self, "c")})
    node(Parent, Rare, 1000);
  read();
  // Half of a hundred samples has a variance of 25.
  EXPECT_NEAR(errorNs("a"), std::hypot(1.96 * 5, 3) * Ms, 1000);
  EXPECT_EQ(errorNs("rare"), 3 * Ms);
  read({file(), file(), file(), file()});
  EXPECT_NEAR(errorNs("a"), std::hypot(1.96 * 10, 3) * Ms, 1000);
  EXPECT_EQ(errorNs("rare"), 3 * Ms);
}

class Places : public Time {
protected:
  Places() {
    Id Code = layout();
    Id Parse = hot(Main.Self, "parse");
    auto At = [&](uint32_t Place, uint32_t Samples, Id Library) {
      format::TimeRecord &Record = seen(Main, Parse, Samples);
      Record.Layout = Code;
      Record.Place = Place;
      Record.Library = Library;
      Record.Flags = Library ? format::TimeInCall : 0U;
    };
    At(2, 50, 0);
    At(1, 30, libraryFunction("", 0xabc));
    At(1, 20, libraryFunction("memcpy", 0x100));
    Times.back().Faults = 9;
    read();
  }

  /// As "caller>symbol".
  std::map<std::string, uint64_t>
  libraryTimes(const ViewOptions &Options = {}) {
    std::map<std::string, uint64_t> Found;
    json::Object Report = report(Options);
    for (const json::Value &Entry : *Report.getArray("library_functions")) {
      const json::Object &Own = *Entry.getAsObject();
      EXPECT_EQ(Own.getString("module"), "/nowhere/libc.so.6");
      Found[(*Own.getString("caller") + ">" + *Own.getString("symbol")).str()] =
          *Own.getInteger("self_ns");
    }
    return Found;
  }
};

TEST_F(Places, LibraryFunctionsArePartOfTheirCallerAndItsSite) {
  EXPECT_EQ(self("parse"), 100 * Ms);
  EXPECT_EQ(libraryTimes(),
            (std::map<std::string, uint64_t>{{"parse>libc.so.6+0xabc", 30 * Ms},
                                             {"parse>memcpy", 20 * Ms}}));
  EXPECT_EQ(report().getArray("sites")->front().getAsObject()->getInteger("ns"),
            50 * Ms);
  ViewOptions Folding;
  Folding.Hide = {"parse"};
  EXPECT_EQ(libraryTimes(Folding)["main>memcpy"], 20 * Ms);
}

TEST_F(Places, LinesOfOtherFilesHaveTheirTime) {
  ViewOptions Options;
  Options.Subject = "parse";
  View Shown = cantFail(View::create(Read, Options));
  LineTable Table(Shown, Shown.tree());
  auto Lines = Table.linesOf(Shown.subjectRows().front());
  EXPECT_EQ((Lines[{"grammar.y", 3}].Self[Metric::Time]), 50 * Ms);
  EXPECT_EQ((Lines[{"a.c", 7}].Self[Metric::Time]), 50 * Ms);
  EXPECT_EQ((Lines[{"a.c", 7}].Self[Metric::Faults]), 9U);
}

TEST_F(Places, ASummaryKeepsEveryField) {
  Main.RegionNs = 200 * Ms;
  read();
  ASSERT_GT(self("(not sampled)"), 0U);
  json::Object Before = report();
  read(fileOfView(cantFail(View::create(Read, {}))));
  json::Object After = report();
  for (StringRef List : {"functions", "library_functions", "sites"})
    EXPECT_EQ(formatv("{0}", Before[List]).str(),
              formatv("{0}", After[List]).str());
  EXPECT_EQ(Read.Processes[0].Samples, 100U);
  EXPECT_EQ(Read.Processes[0].Sampler, format::SampleSource::PerfEvents);
}

TEST_F(Places, AnIntervalHasWhatTheyGained) {
  Head.End = format::Ending::Snapshot;
  Recording Before = cantFail(open(file()));
  Times.back().UserNs += 7 * Ms;
  Main.RegionNs += 7 * Ms;
  ProfileReader Between;
  ASSERT_TRUE(Between.addIntervals(Before, cantFail(open(file()))));
  Read = Between.finish();
  EXPECT_EQ(libraryTimes(),
            (std::map<std::string, uint64_t>{{"parse>memcpy", 7 * Ms}}));
}

TEST(Digits, AreNoMoreThanTheMarginSupports) {
  EXPECT_EQ(formatDuration(512'300'000, 0), "512 ms");
  EXPECT_EQ(formatDuration(512'300'000, 9 * Ms), "512 ms");
  EXPECT_EQ(formatDuration(516'300'000, 31 * Ms), "520 ms");
  EXPECT_EQ(formatDuration(51'630'000, 3 * Ms), "52 ms");
  EXPECT_EQ(formatDuration(1'234'000'000, 150 * Ms), "1.2 s");
  EXPECT_EQ(formatDuration(4'120'000, 30 * Ms), "4 ms");
  EXPECT_EQ(formatDuration(996 * Ms, 30 * Ms), "1.00 s");
  EXPECT_EQ(formatPercent(127, 1000, 20), "13%");
  EXPECT_EQ(formatPercent(127, 1000, 2), "12.7%");
}

} // namespace
} // namespace ppprofiler
