// One test for each rule of docs/gate.md, on runs that are made by hand.

#include "compare/Coverage.h"
#include "compare/Growth.h"
#include "compare/Numbered.h"
#include "compare/Race.h"
#include "layout/Details.h"
#include "gmock/gmock.h"

using namespace llvm;
using testing::ElementsAre;
using testing::IsEmpty;

namespace ppprofiler {
namespace {

constexpr uint64_t Ms = 1'000'000;

class Gate : public testing::Test {
protected:
  Gate() { Both.Functions.resize(FirstNamedFunction); }

  void run(bool IsNew) {
    Compared.RunOfProcess.push_back(Compared.size());
    ++Compared.Count[IsNew];
    Process &Subject = Both.Processes.emplace_back();
    Subject.Metrics |= CountedMetrics;
    Subject.Metrics.insert(Metric::Cpu);
    Both.Threads.emplace_back().Owner = Both.Processes.size() - 1;
  }
  ProcessFacts &facts() { return Both.Processes.back().Facts; }

  /// The calls that follow are of that test, or outside all for no name.
  void test(const std::string &Name, uint64_t Items = 0) {
    Both.Threads.back().Parts.push_back({Name, {}});
    facts().HasFramework = true;
    if (Items)
      facts().Items[Name] = Items;
  }

  CallTree &tree() {
    Thread &Running = Both.Threads.back();
    return Running.Parts.empty() ? Running.Tree : Running.Parts.back().Tree;
  }

  NodeId call(NodeId Parent, StringRef Name, uint64_t Calls, uint64_t Work) {
    auto Known = find_if(Both.Functions,
                         [&](const Function &One) { return One.Name == Name; });
    Label Index = Known - Both.Functions.begin();
    if (Known == Both.Functions.end()) {
      Function &New = Both.Functions.emplace_back();
      New.Name = New.Symbol = Name;
    }
    NodeId Node = tree().add(Parent, Index);
    tree().edit(Metric::Calls, Node) = Calls;
    tree().edit(Metric::Work, Node) = Work;
    return Node;
  }

  SiteId site(NodeId Node, SiteKind Kind, uint32_t Line, StringRef Symbol,
              uint32_t Flags = 0) {
    Both.Sites.push_back(
        {Kind, tree().Nodes[Node].Callee, 0, Line, Flags, "a.c", Symbol.str()});
    return Both.Sites.size() - 1;
  }

  /// With 10 work for each round.
  void loop(NodeId Node, uint64_t Rounds, uint32_t Line = 1) {
    tree().Sites.push_back(
        {Node, site(Node, SiteKind::Loop, Line, ""), {Rounds, 0, 10 * Rounds}});
    tree().edit(Metric::Work, Node) += 10 * Rounds;
  }

  void library(NodeId Node, StringRef Symbol, uint64_t Calls, uint32_t Flags) {
    tree().Sites.push_back({Node,
                            site(Node, SiteKind::LibraryCall, 2, Symbol, Flags),
                            {Calls, 0, 30 * Calls}});
    tree().edit(Metric::Work, Node) += 30 * Calls;
  }

  /// Sampled each millisecond; in the node's own code if there is no Symbol.
  void spend(NodeId Node, StringRef Symbol, uint64_t Ns) {
    tree().Spots.push_back(
        {Node, site(Node, SiteKind::Spot, 2, Symbol), {Ns, 0, 0, 0, {Ns, Ms}}});
    tree().edit(Metric::Time, Node) += Ns;
    tree().edit(Metric::Cpu, Node) += Ns;
  }

  /// A loop in main that calls a library function and a handler in each round.
  void eventLoop(bool IsNew, uint32_t Flags, uint64_t Rounds, uint64_t Cost) {
    run(IsNew);
    NodeId Main = call(RootNode, "main", 1, 10);
    loop(Main, Rounds);
    library(Main, "tick", Rounds, Flags);
    loop(call(Main, "handle", Rounds, 0), Rounds * Cost);
  }

  View view(Metric Which = Metric::Time) {
    for (Thread &Running : Both.Threads) {
      TreeMerger Whole;
      for (const TestPart &Part : Running.Parts)
        Whole.addTree(Part.Tree);
      if (!Running.Parts.empty())
        Running.Tree = Whole.take();
    }
    ViewOptions Options;
    Options.Measure = Which;
    return cantFail(View::create(Both, Options));
  }

  /// The functions and the tests that fail. Work keeps what was compared.
  std::vector<std::string> failures(StringRef Rule = "work>10%") {
    View Shown = view();
    Assessment Known(Compared, Shown);
    RuleResult Result = applyGate(cantFail(parseGate(Rule, "")), Known).front();
    std::vector<std::string> Names;
    for (const Finding &Found : Result.Findings)
      if (Found.Row != NoLabel && Found.Answer == Verdict::Fail)
        Names.push_back(Shown.rows()[Found.Row].Name);
    for (const FailedTest &Failed : Result.Tests)
      Names.push_back("test " + Failed.Test->Subject.Name);
    EXPECT_EQ(Result.Answer == Verdict::Fail, !Names.empty());
    Work = *Known.work();
    LeftOut = Known.leftOutWork();
    sort(Names);
    return Names;
  }

  Runs Compared;
  Profile &Both = Compared.Both;
  CountChanges Work;
  Change LeftOut;
};

TEST_F(Gate, ASmallTestFailsBesideALargeOne) {
  for (bool IsNew : {false, true}) {
    run(IsNew);
    test("Large");
    call(RootNode, "find", 1, 1'000'000'000);
    test("Small");
    call(RootNode, "find", 1, IsNew ? 30'000 : 10'000);
  }
  EXPECT_THAT(failures(), ElementsAre("test Small"));
}

TEST_F(Gate, NewAndRemovedTestsFailNothing) {
  for (bool IsNew : {false, true}) {
    run(IsNew);
    test("");
    call(RootNode, "registerTests", 1, IsNew ? 9000 : 5000);
    test("Kept");
    call(RootNode, "find", 10, 10'000);
    test(IsNew ? "New" : "Removed");
    call(RootNode, "find", IsNew ? 500 : 1, IsNew ? 500'000 : 1000);
  }
  EXPECT_THAT(failures("calls>10%"), IsEmpty());
  EXPECT_THAT(failures(), IsEmpty());
  EXPECT_EQ(LeftOut.Base, 6000U);
  EXPECT_EQ(LeftOut.New, 509'000U);
}

TEST_F(Gate, WhatRunsOutsideTheSameTestsIsJudged) {
  for (bool IsNew : {false, true}) {
    run(IsNew);
    test("");
    call(RootNode, "loadData", 1, IsNew ? 90'000 : 5000);
    test("Kept");
    call(RootNode, "find", 10, 10'000);
  }
  EXPECT_THAT(failures(), ElementsAre("loadData"));
}

TEST_F(Gate, SetUpThatFallsToAnotherTestIsNoGrowth) {
  run(false);
  test("Removed");
  call(call(RootNode, "find", 1, 100), "fillTable", 1, 90'000);
  test("Kept");
  call(RootNode, "find", 2, 200);
  run(true);
  test("Kept");
  call(call(RootNode, "find", 2, 200), "fillTable", 1, 90'000);
  EXPECT_THAT(failures(), IsEmpty());
}

TEST_F(Gate, ABenchmarkIsJudgedByOneIteration) {
  for (bool IsNew : {false, true}) {
    run(IsNew);
    test("Longer", IsNew ? 4000 : 1000);
    call(RootNode, "hash", IsNew ? 4000 : 1000, IsNew ? 400'000 : 100'000);
    test("Slower", IsNew ? 1000 : 3000);
    call(RootNode, "scan", IsNew ? 1000 : 3000, 300'000);
    test("WithWarmUp", IsNew ? 1000 : 3000);
    NodeId Lookup =
        call(RootNode, "lookup", IsNew ? 1000 : 3000, IsNew ? 10'000 : 30'000);
    call(Lookup, "warmUp", 1, 50'000);
  }
  EXPECT_THAT(failures(), ElementsAre("scan", "test Slower"));
}

TEST_F(Gate, MoreRoundsOfAnEventLoopAreLeftOut) {
  eventLoop(false, format::SiteMayWait, 100, 50);
  eventLoop(true, format::SiteMayWait, 900, 50);
  EXPECT_THAT(failures(), IsEmpty());
  EXPECT_EQ(Work.Whole.Total.Base, Work.Whole.Total.New);
  EXPECT_EQ(Work.Whole.Total.New + LeftOut.New, 10U + 900 * (10 + 30 + 500));
}

TEST_F(Gate, OneMoreRoundHidesNoCostlierHandler) {
  eventLoop(false, format::SiteMayWait, 100, 50);
  eventLoop(true, format::SiteMayWait, 101, 5000);
  EXPECT_THAT(failures(), ElementsAre("handle", "main"));
}

TEST_F(Gate, FewerRoundsUntilADeadlineHideNone) {
  eventLoop(false, format::SiteReadsClock, 900, 50);
  eventLoop(true, format::SiteReadsClock, 300, 150);
  EXPECT_THAT(failures(), ElementsAre("handle", "main"));
}

TEST_F(Gate, MoreRoundsOfAnyOtherLoopFail) {
  eventLoop(false, 0, 100, 50);
  eventLoop(true, 0, 200, 50);
  EXPECT_THAT(failures(), ElementsAre("handle", "main"));
}

TEST_F(Gate, AFunctionThatTimesItselfMayNotBeCalledMore) {
  for (uint64_t Calls : {1, 2}) {
    run(Calls == 2);
    NodeId Step = call(call(RootNode, "main", 1, 10), "step", Calls, 0);
    library(Step, "clock", 2 * Calls, format::SiteReadsClock);
    loop(Step, 1000 * Calls);
  }
  EXPECT_THAT(failures(), ElementsAre("main", "step"));
}

TEST_F(Gate, FewerIdleRoundsMakeNoJobDearer) {
  for (uint64_t Idle : {9000, 20}) {
    run(Idle == 20);
    NodeId Main = call(RootNode, "main", 1, 10);
    loop(Main, 500 + Idle);
    library(Main, "sched_yield", Idle, format::SiteMayWait);
    call(Main, "tryPop", 500 + Idle, 500 * 80 + Idle * 10);
    call(Main, "job", 500, 500'000);
  }
  EXPECT_THAT(failures(), IsEmpty());
}

TEST_F(Gate, ACauseHasTheCountsOfItsWholeLine) {
  for (bool IsNew : {false, true}) {
    run(IsNew);
    NodeId Main = call(RootNode, "main", 1, 10);
    loop(call(call(Main, "open", 1, 10), "flush", 1, 0), 500);
    loop(call(call(Main, "put", 1, 10), "flush", 1, 0), IsNew ? 1100 : 100);
    loop(call(Main, "sum", 1, 0), IsNew ? 300 : 700, 9);
  }
  EXPECT_THAT(failures(), ElementsAre("flush", "main", "put"));
  ASSERT_EQ(Work.Causes.size(), 1U);
  EXPECT_EQ(Work.Causes[0].Count.Base, 600U);
  EXPECT_EQ(Work.Causes[0].Count.New, 1600U);
  ASSERT_EQ(Work.Gains.size(), 1U);
  EXPECT_EQ(Work.Gains[0].At.Number, 9U);
  EXPECT_EQ(Work.Gains[0].Amount, 4000U);
}

class Libraries : public Gate {
protected:
  void pack(bool IsNew, uint64_t LibraryNs, uint64_t OwnNs,
            uint32_t Flags = 0) {
    run(IsNew);
    NodeId Main = call(RootNode, "main", 1, 100'000);
    spend(Main, "", OwnNs);
    NodeId Pack = call(Main, "pack", 1, 0);
    library(Pack, "compress2", 10, Flags);
    spend(Pack, "compress2", LibraryNs);
  }
};

TEST_F(Libraries, SeveralTimesTheTimeFails) {
  pack(false, 100 * Ms, 100 * Ms);
  pack(true, 500 * Ms, 100 * Ms);
  EXPECT_THAT(failures(), ElementsAre("pack"));
  EXPECT_EQ(Work.Whole.Total.Base, Work.Whole.Total.New);
}

TEST_F(Libraries, ShortTestsShareInTheFailureOfAll) {
  for (bool IsNew : {false, true}) {
    run(IsNew);
    for (StringRef Name : {"A", "B", "C", "D", "Untouched"}) {
      test(Name.str());
      NodeId Pack = call(RootNode, "pack", 1, 100'000);
      library(Pack, "compress2", 10, 0);
      if (IsNew && Name != "Untouched")
        spend(Pack, "compress2", 9 * Ms);
    }
  }
  EXPECT_THAT(failures(),
              ElementsAre("pack", "test A", "test B", "test C", "test D"));
}

TEST_F(Gate, ATinyPartOfOneTestDoesNotFailIt) {
  for (bool IsNew : {false, true}) {
    run(IsNew);
    test("Random");
    call(call(RootNode, "random", 1, 10'000'000), "read", 1,
         IsNew ? 60'000 : 40'000);
    test("Steady");
    call(call(RootNode, "steady", 1, 0), "read", 1, 1'000'000);
  }
  EXPECT_THAT(failures(), IsEmpty());
}

TEST_F(Libraries, ANewCallIsJudgedApartFromTheOldOnes) {
  pack(false, 100 * Ms, 100 * Ms);
  pack(true, 100 * Ms, 100 * Ms);
  NodeId Pack = tree().size() - 1;
  library(Pack, "crc32", 10, 0);
  spend(Pack, "crc32", 80 * Ms);
  EXPECT_THAT(failures(), ElementsAre("pack"));
}

TEST_F(Libraries, ASlowerMachinePasses) {
  pack(false, 100 * Ms, 100 * Ms);
  pack(true, 500 * Ms, 400 * Ms);
  EXPECT_THAT(failures(), IsEmpty());
}

TEST_F(Libraries, AFewSamplesProveNothing) {
  pack(false, 2 * Ms, 100 * Ms);
  pack(true, 20 * Ms, 100 * Ms);
  EXPECT_THAT(failures(), IsEmpty());
}

TEST_F(Libraries, TimeInALockIsNotJudged) {
  pack(false, 100 * Ms, 100 * Ms, format::SiteSynchronizes);
  pack(true, 900 * Ms, 100 * Ms, format::SiteSynchronizes);
  EXPECT_THAT(failures(), IsEmpty());
}

TEST_F(Libraries, ACallThatReplacesSlowerCodePasses) {
  for (bool IsNew : {false, true}) {
    run(IsNew);
    NodeId Find = call(RootNode, "find", 1, IsNew ? 1000 : 900'000);
    spend(Find, IsNew ? "memchr" : "", IsNew ? 100 * Ms : 900 * Ms);
  }
  EXPECT_THAT(failures(), IsEmpty());
}

TEST_F(Libraries, GrowthFindsAQuadraticCall) {
  for (uint64_t Ns : {100 * Ms, 500 * Ms, 1600 * Ms})
    pack(false, Ns, 100 * Ms);
  View Shown = view(Metric::Work);
  auto IsSteep = [&](size_t Large) {
    return measureGrowth(Shown, {{1, {0}}, {4, {Large}}}, 1.3, 1)
        .isAnythingSteep();
  };
  EXPECT_FALSE(IsSteep(1));
  EXPECT_TRUE(IsSteep(2));
}

TEST_F(Gate, GrowthFindsAFallbackThatOnlyTheLargestRunReaches) {
  for (bool IsLarge : {false, true}) {
    run(false);
    call(RootNode, IsLarge ? "pairs" : "table", 1, IsLarge ? 8'000'000 : 4000);
  }
  EXPECT_TRUE(measureGrowth(view(Metric::Work), {{1, {0}}, {4, {1}}}, 1.3, 1)
                  .isAnythingSteep());
}

TEST_F(Gate, AnUntouchedFunctionFailsOnTimeOnlyInASlowerProgram) {
  for (uint64_t NewRestNs : {500 * Ms, 900 * Ms}) {
    Compared = {};
    Both.Functions.resize(FirstNamedFunction);
    for (bool IsNew : {false, false, false, true, true, true}) {
      run(IsNew);
      spend(call(RootNode, "rest", 1, 10), "", IsNew ? NewRestNs : 900 * Ms);
      spend(call(RootNode, "untouched", 1, 10), "", (IsNew ? 150 : 100) * Ms);
    }
    EXPECT_EQ(failures("cpu>20%").size(), NewRestNs == 900 * Ms ? 1U : 0U);
  }
}

TEST_F(Gate, LambdasAreMatchedByWhatTheyDo) {
  BaseAndNew<Profile> Sides;
  for (bool IsNew : {false, true}) {
    run(IsNew);
    unsigned Number = 0;
    for (uint64_t Cost : {50, 900'000, 7000})
      if (IsNew || Cost != 50)
        call(RootNode, "main::$_" + std::to_string(Number++) + "::operator()()",
             1, Cost);
    Sides[IsNew] = Both;
    Both.Threads.clear();
  }
  renumber(Sides, Compared.Count);
  EXPECT_EQ(Sides.Base.Functions[FirstNamedFunction].Name,
            "main::$_1::operator()()");
  EXPECT_EQ(Sides.Base.Functions[FirstNamedFunction + 1].Name,
            "main::$_2::operator()()");
}

TEST_F(Gate, BuildsDifferInWhatOnlyOneSideHas) {
  for (bool IsNew : {false, true}) {
    run(IsNew);
    facts().Flags[IsNew ? "new" : "old"] = {"clang", IsNew ? "-O1" : "-O2"};
    facts().Flags["libown.so"] = {"clang"};
    facts().BuildIds = {{"libc.so", "aa"},
                        {"libown.so", IsNew ? "01" : "02"},
                        {"libz.so", IsNew ? "cc" : "bb"}};
  }
  std::vector<BuildChange> Changes = compareBuilds(Compared);
  ASSERT_EQ(Changes.size(), 2U);
  EXPECT_THAT(Changes[0].Words.Base, ElementsAre("-O2"));
  EXPECT_THAT(Changes[0].Words.New, ElementsAre("-O1"));
  EXPECT_THAT(Changes[1].Modules, ElementsAre("libz.so"));
}

RaceResult resultOf(std::initializer_list<uint64_t> NewNs) {
  RaceResult Result;
  for (uint64_t Ns : NewNs)
    Result.Rounds.push_back({{1000, Ns}});
  Result.Found = ratioOf(Result.Rounds);
  return Result;
}

TEST(Race, ADisturbedRoundHasNoWeight) {
  RaceResult Result =
      resultOf({748, 750, 752, 749, 751, 3000, 750, 747, 753, 750});
  EXPECT_NEAR(Result.Found.Estimate, 0.75, 0.002);
  EXPECT_TRUE(Result.isTight());
  EXPECT_EQ(Result.verdict(), RaceVerdict::Faster);
}

TEST(Race, ADifferenceMustBeCertainAndMatter) {
  EXPECT_EQ(resultOf({900, 1300, 1100, 1250}).verdict(), RaceVerdict::Same);
  EXPECT_EQ(resultOf({1010, 1011, 1009, 1010}).verdict(), RaceVerdict::Same);
  EXPECT_EQ(resultOf({1030, 1031, 1029, 1030}).verdict(), RaceVerdict::Slower);
  EXPECT_FALSE(resultOf({1030, 1031, 1029, 1030}).isTight());
}

} // namespace
} // namespace ppprofiler
