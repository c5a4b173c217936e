#include "recorders/tree/Control.h"
#include "recorders/tree/Edges.h"
#include "recorders/tree/Observation.h"
#include "recorders/tree/Timing.h"
#include "recorders/tree/TreeRecorder.h"

#include <gtest/gtest.h>

#include <map>
#include <string>

namespace ppprofiler::rt {
namespace {

/// A function with one call site, and its entry.
struct TestFunction {
  Function Subject;
  Code *Running;
  abi2::Event Entry;
  abi2::Step EntersItself;
};

/// A recording in memory, with one thread.
class CallTreeTest : public testing::Test {
protected:
  void SetUp() override {
    P.Current = &State;
    P.Mode = &Tree;
    State.Generation = 1;
    State.Record = &Record;
    ASSERT_TRUE(State.File.openInMemory(P, 64 * Megabyte));
    Self = newThread();
  }
  void TearDown() override { Local.Self = nullptr; }

  TreeThread *newThread() {
    Local.Self = nullptr;
    return static_cast<TreeThread *>(startThread(P, nullptr));
  }

  TestFunction &function(char Name) {
    TestFunction &Made = Functions[Name];
    if (Made.Running)
      return Made;
    Made.Subject.First = Bytes(&Name, 1).hash();
    Made.Entry = {0, abi2::EventKind::Entry, 0, 1, 0xffff00U << (Name % 8), 0};
    Made.Running = allocateCode(P, 1, 1);
    Made.Running->First = Made.Subject.First;
    Made.Running->Scopes[0].Subject = &Made.Subject;
    Made.Running->Slots[0] = abi2::makeSlotInfo(0, abi2::SlotKind::Call);
    completeCode(*Made.Running, Made.Entry);
    return Made;
  }

  Edge &call(Block &Caller, char Name) {
    TestFunction &Callee = function(Name);
    return *addEdge(*Self, {&Caller, 0}, {*Callee.Running, Callee.Entry, 0, 0},
                    0);
  }

  /// One call for each letter, each inside the last.
  Block &blockOf(const std::string &Path) {
    Block *At = Self->Root;
    for (char Name : Path)
      At = call(*At, Name).Callee;
    return *At;
  }

  Node &descend(const std::string &Path) { return *blockOf(Path).nodes()[0]; }

  void leaveToProbes(Block &Caller, char Name) {
    stopWatching(*Self, call(Caller, Name), {&Caller, 0}, function(Name).Entry);
  }

  Process P;
  TreeRecorder Tree;
  Recording State = {};
  format::ProcessRecord Record = {};
  TreeThread *Self = nullptr;
  std::map<char, TestFunction> Functions;
};

TEST_F(CallTreeTest, EachPathHasOneNode) {
  EXPECT_EQ(&descend("mab"), &descend("mab"));
  EXPECT_NE(&descend("mab"), &descend("mb"));
  EXPECT_EQ(descend("mab").Parent, &descend("ma"));
}

TEST_F(CallTreeTest, RecursionSharesNodesThatHaveTheSameFunctionsOpen) {
  EXPECT_FALSE(descend("ma").IsRecursive);
  EXPECT_TRUE(descend("maa").IsRecursive);
  EXPECT_EQ(&blockOf("maa"), &blockOf("maaaaaaa"));
  EXPECT_EQ(&descend("mabca"), &descend("macba"));
  // Sharing these would charge b for time in which it is not running.
  EXPECT_NE(&descend("maba"), &descend("maa"));
  EXPECT_EQ(Record.Losses, 0U);
}

TEST_F(CallTreeTest, OnlyAFunctionThatIsOnTheStackOnceKeepsItsFrame) {
  EXPECT_TRUE(blockOf("ma").Header->KeepsFrame);
  EXPECT_FALSE(blockOf("maba").Header->KeepsFrame);
}

TEST_F(CallTreeTest, OnlyTheProgramsOwnTimeEarnsTimedCalls) {
  constexpr uint64_t SecondNs = 1'000'000'000;
  Node &Short = descend("ma");
  Short.TimedCalls = 1;
  Short.FinishedNs = 100;
  Short.Subject->FinishedCalls = 100;
  Short.Subject->FinishedNs = 10'000;
  Self->Shared->EventNs = 50;
  Self->Tree.TimedCalls = 20'000;
  uint64_t Now = Self->Record->StartNs + SecondNs;
  EXPECT_FALSE(shouldStopTiming(*Self, Short, Now));
  Self->Record->OverheadNs = SecondNs;
  EXPECT_TRUE(shouldStopTiming(*Self, Short, Now));
  // The same function may be slow on this path alone.
  Short.FinishedNs = 1'000'000;
  EXPECT_FALSE(shouldStopTiming(*Self, Short, Now));
}

TEST_F(CallTreeTest, PastTheCapEachFunctionKeepsOneNode) {
  Node &Before = descend("mab");
  P.Chosen.MaxSize = 1;
  Node &Past = descend("mabc");
  EXPECT_EQ(&descend("mab"), &Before);
  EXPECT_TRUE(Past.IsOverflow);
  EXPECT_EQ(&descend("mxyc"), &Past);
  EXPECT_EQ(Record.Losses, format::LossPaths);
}

TEST_F(CallTreeTest, AnotherThreadsBlockIsAdoptedByItsPath) {
  Block &Foreign = blockOf("mab");
  leaveToProbes(Foreign, 'c');
  Self = newThread();
  EXPECT_EQ(findAdopted(*Self, Foreign), nullptr);
  Block *Own = adopt(*Self, Foreign);
  EXPECT_NE(Own, &Foreign);
  EXPECT_EQ(Own->nodes()[0], &descend("mab"));
  EXPECT_TRUE(Self->Shared->BlocksMigrate);
  EXPECT_EQ(Foreign.slot(0).Count & abi2::Unwatched, 0U);
}

TEST_F(CallTreeTest, EverySlotLeadsBackToItsBlock) {
  for (char Outer = 'a'; Outer <= 'z'; ++Outer) {
    for (char Inner = 'A'; Inner <= 'Z'; ++Inner) {
      Block &Own = blockOf({Outer, Inner});
      ASSERT_EQ(Self->Shared->Map.find(*Own.Header), &Own);
      ASSERT_EQ(Self->Shared->Map.find(Own.ownSlot()).In, &Own);
      ASSERT_EQ(Self->Shared->Map.find(Own.ownSlot()).Index, 1U);
    }
  }
  EXPECT_EQ(Self->Shared->Map.find(*NoPosition).In, nullptr);
}

TEST_F(CallTreeTest, ASlotKeepsItsFirstOwner) {
  Block &Caller = blockOf("m");
  leaveToProbes(Caller, 'a');
  leaveToProbes(Caller, 'b');
  const abi2::Slot &Shared = Caller.slot(0);
  EXPECT_EQ(addressOf(&Shared) + Shared.Callee,
            addressOf(blockOf("ma").Header));
  EXPECT_EQ(Shared.RefusedKeys & function('a').Entry.Number, 0U);
  EXPECT_NE(Shared.RefusedKeys & function('b').Entry.Number, 0U);
}

TEST_F(CallTreeTest, WatchingASlotAgainKeepsItsCount) {
  Block &Caller = blockOf("m");
  leaveToProbes(Caller, 'a');
  Caller.slot(0).Count += 7;
  watchEdges(*Self);
  EXPECT_EQ(Caller.slot(0).Count, 0U);
  EXPECT_EQ(call(Caller, 'a').Record->HeldCalls, 7U);
  leaveToProbes(Caller, 'a');
  EXPECT_EQ(Caller.slot(0).Count, abi2::Unwatched | 7);
}

TEST_F(CallTreeTest, OnlyTheSlotOfACallCanBeInALibrary) {
  Block &Caller = blockOf("m");
  EXPECT_EQ(observeLibraryCall({&Caller, 0}).Library.In, &Caller);
  EXPECT_EQ(observeLibraryCall({&Caller, 1}).Library.In, nullptr);
}

} // namespace
} // namespace ppprofiler::rt
