#include "RecorderFixture.h"
#include "recorders/profile/ProfileRecorder.h"
#include "recorders/profile/paths/RunningBlock.h"
#include "recorders/profile/paths/Slots.h"

namespace ppprofiler::rt {
namespace {

class Paths : public RecorderFixture<ProfileRecorder, PathThread> {
protected:
  Edge &call(Block &Caller, char Name) {
    Probe Seen = entryOf(Name);
    return *locked([&] { return addEdge(*Self, {&Caller, 0}, Seen, 0); });
  }

  /// One call for each letter, each inside the last.
  Block &blockOf(const std::string &Path) {
    Block *At = Self->Root;
    for (char Name : Path)
      At = call(*At, Name).Callee;
    return *At;
  }

  Node &descend(const std::string &Path) { return *blockOf(Path).nodes()[0]; }

  void makeHot(Block &Caller, char Name) {
    Edge &Hot = call(Caller, Name);
    locked(
        [&] { leaveToProbes(*Self, Hot, {&Caller, 0}, layout(Name).Entry); });
  }

  /// The block that a sample in that function finds, if one register holds
  /// Held.
  Block *sample(Block &Position, char Name, const Block *Held = nullptr) {
    arch::Registers Now = {};
    Now.Values[3] = Held ? addressOf(Held->Header) : 0;
    Code &Running = code(Name);
    return locked(
        [&] { return runningBlock(*Self, {&Position, 0}, Running, &Now); });
  }
};

TEST_F(Paths, EachPathHasOneNode) {
  EXPECT_EQ(&descend("mab"), &descend("mab"));
  EXPECT_NE(&descend("mab"), &descend("mb"));
  EXPECT_EQ(descend("mab").Parent, &descend("ma"));
}

TEST_F(Paths, RecursionGoesBackOnlyToItsOwnAncestors) {
  EXPECT_FALSE(descend("ma").IsRecursive);
  EXPECT_TRUE(descend("maa").IsRecursive);
  EXPECT_EQ(&blockOf("maa"), &blockOf("maaaaaaa"));
  EXPECT_EQ(&descend("mabababa"), &descend("maba"));
  // Sharing these would hang what a calls next below the wrong caller.
  EXPECT_NE(&descend("mabca"), &descend("macba"));
  // Sharing these would charge b for time in which it is not running.
  EXPECT_NE(&descend("maba"), &descend("maa"));
  EXPECT_EQ(State.Record->Losses, 0U);
}

TEST_F(Paths, OnlyAFunctionThatIsOnTheStackOnceKeepsItsFrame) {
  EXPECT_TRUE(blockOf("ma").Header->KeepsFrame);
  EXPECT_FALSE(blockOf("maba").Header->KeepsFrame);
}

TEST_F(Paths, PastTheCapEachFunctionKeepsOneNode) {
  Node &Before = descend("mab");
  P.Chosen.MaxSize = 1;
  Node &Past = descend("mabc");
  EXPECT_EQ(&descend("mab"), &Before);
  EXPECT_TRUE(Past.IsOverflow);
  EXPECT_EQ(&descend("mxyc"), &Past);
  EXPECT_EQ(State.Record->Losses, format::LossPaths);
}

TEST_F(Paths, AnotherThreadsBlockIsAdoptedByItsPath) {
  Block &Foreign = blockOf("mab");
  makeHot(Foreign, 'c');
  Self = newThread();
  EXPECT_EQ(findAdopted(*Self, Foreign), nullptr);
  Block *Own = locked([&] { return adopt(*Self, Foreign); });
  EXPECT_NE(Own, &Foreign);
  EXPECT_EQ(Own->nodes()[0], &descend("mab"));
  EXPECT_TRUE(Self->Paths->BlocksMigrate);
  EXPECT_EQ(Foreign.slot(0).Count & abi::Unwatched, 0U);
}

TEST_F(Paths, EverySlotLeadsBackToItsBlock) {
  for (char Outer = 'a'; Outer <= 'z'; ++Outer) {
    for (char Inner = 'A'; Inner <= 'Z'; ++Inner) {
      Block &Own = blockOf({Outer, Inner});
      ASSERT_EQ(Self->Paths->Blocks.find(*Own.Header), &Own);
      ASSERT_EQ(Self->Paths->Blocks.find(Own.ownSlot()).In, &Own);
      ASSERT_EQ(Self->Paths->Blocks.find(Own.ownSlot()).Index, 2U);
    }
  }
  EXPECT_EQ(Self->Paths->Blocks.find(*NoPosition).In, nullptr);
}

TEST_F(Paths, ASlotKeepsItsFirstOwner) {
  Block &Caller = blockOf("m");
  makeHot(Caller, 'a');
  makeHot(Caller, 'b');
  const abi::Slot &Shared = Caller.slot(0);
  EXPECT_EQ(addressOf(&Shared) + Shared.Callee,
            addressOf(blockOf("ma").Header));
  EXPECT_EQ(Shared.RefusedKeys & layout('a').Entry.Key, 0U);
  EXPECT_NE(Shared.RefusedKeys & layout('b').Entry.Key, 0U);
}

TEST_F(Paths, WatchingASlotAgainKeepsItsCount) {
  Block &Caller = blockOf("m");
  makeHot(Caller, 'a');
  Caller.slot(0).Count += 7;
  locked([&] { watchEdges(*Self); });
  EXPECT_EQ(Caller.slot(0).Count, 0U);
  EXPECT_EQ(call(Caller, 'a').Record->HeldCalls, 7U);
  makeHot(Caller, 'a');
  EXPECT_EQ(Caller.slot(0).Count, abi::Unwatched | 7);
}

TEST_F(Paths, AnExitThatRestoresThePositionKnowsWhere) {
  Block &Caller = blockOf("mb");
  Code &Running = code('a');
  Block &Callback =
      *locked([&] { return calleeBlock(*Self, {&Caller, 0}, Running, true); });
  EXPECT_EQ(positionToRestore(*Callback.Header, TestLayout::ExitSlot), nullptr);
  settleExit(*Self, Callback, layout('a').Exit);
  EXPECT_EQ(positionToRestore(*Callback.Header, TestLayout::ExitSlot),
            &Caller.slot(0));
  EXPECT_EQ(Callback.slot(TestLayout::ExitSlot).Count & abi::Unwatched, 0U);

  settleExit(*Self, Caller, layout('b').Exit);
  EXPECT_EQ(Caller.slot(TestLayout::ExitSlot).Count, abi::Unwatched);
  locked([&] { beginMigration(P, *Self->Paths); });
  EXPECT_EQ(Caller.slot(TestLayout::ExitSlot).Count, 0U);
  EXPECT_EQ(positionToRestore(*Callback.Header, TestLayout::ExitSlot), nullptr);
}

TEST_F(Paths, ASampleFindsACalleeOrACallerFromThePosition) {
  Block &Leaf = blockOf("mab");
  EXPECT_EQ(sample(blockOf("ma"), 'b'), &Leaf);
  EXPECT_EQ(sample(Leaf, 'm'), &blockOf("m"));
  EXPECT_EQ(sample(Leaf, 'x'), nullptr);
}

TEST_F(Paths, ANodeThatCallersShareCannotBeTimed) {
  Node &First = descend("mabab");
  EXPECT_FALSE(Self->Tree.mayBeBypassed(First, First));
  Self->Tree.NodesKeptApart = UINT32_MAX / 2;
  descend("mabb");
  ASSERT_EQ(&descend("mabba"), &descend("maba"));
  EXPECT_TRUE(Self->Tree.mayBeBypassed(First, First));
  EXPECT_FALSE(Self->Tree.mayBeBypassed(descend("ma"), First));
}

TEST_F(Paths, InARecursionASampleGoesByTheBlockThatTheFunctionHolds) {
  Block &Outer = blockOf("ma");
  Block &Inner = blockOf("maba");
  EXPECT_EQ(sample(Inner, 'a', &Outer), &Outer);
  EXPECT_EQ(sample(Inner, 'a', &Inner), &Inner);
}

} // namespace
} // namespace ppprofiler::rt
