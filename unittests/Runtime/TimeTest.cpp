#include "RecorderFixture.h"
#include "recorders/profile/ProfileRecorder.h"
#include "recorders/profile/time/TimedCalls.h"

namespace ppprofiler::rt {
namespace {

class Time : public RecorderFixture<ProfileRecorder, LinkedThread> {
protected:
  Node &nodeOf(abi::BlockHeader &Header) {
    return *Self->Paths->Blocks.find(Header)->nodes()[0];
  }

  void callLibrary(CallKind Kind, uint64_t Ns) {
    LibraryCall Call = {Kind, reinterpret_cast<uintptr_t>(getpid)};
    uint64_t Begun = Recorder.beginCall(*Self, Call);
    NowNs += Ns;
    Recorder.endCall(*Self, Call, Begun);
  }
};

TEST_F(Time, EachIntervalGoesToTheInnermostTimedNode) {
  NowNs += 100;
  Node &Outer = nodeOf(enter('m'));
  NowNs += 2000;
  Node &Inner = nodeOf(enter('a'));
  NowNs += 3000;
  leave();
  NowNs += 400;
  leave();
  EXPECT_EQ(Self->Intervals.Outside->Record->RegionNs, 100U);
  EXPECT_EQ(Outer.Record->RegionNs, 2400U);
  EXPECT_EQ(Inner.Record->RegionNs, 3000U);
  EXPECT_EQ(Outer.Record->LongestNs, 5400U);
  EXPECT_EQ(Self->Record->Owner, Self->Intervals.Outside->id());
}

TEST_F(Time, AHotNodeLeavesItsIntervalToItsCaller) {
  Node &Outer = nodeOf(enter('m'));
  Node &Hot = nodeOf(enter('a'));
  leave();
  Hot.IsHot = true;
  enter('a');
  NowNs += 3000;
  leave();
  leave();
  EXPECT_EQ(Hot.Record->RegionNs, 0U);
  EXPECT_EQ(Outer.Record->RegionNs, 3000U);
  // So the report must say that it had no samples.
  EXPECT_EQ(Outer.Record->BeforeSamplesNs, 0U);
  EXPECT_TRUE(State.Record->Losses & format::LossSamples);
}

TEST_F(Time, OnlyTheProgramsOwnTimeEarnsTimedCalls) {
  constexpr uint64_t SecondNs = 1'000'000'000;
  Node &Short = nodeOf(enter('a'));
  Short.TimedCalls = 1;
  Short.FinishedNs = 100;
  Short.Subject->FinishedCalls = 100;
  Self->Times->EventNs = 50;
  Self->Intervals.TimedEvents = 40'000;
  uint64_t Now = Self->Record->StartNs + SecondNs;
  EXPECT_FALSE(shouldStopTiming(*Self, Short, Now));
  Self->Record->OverheadNs = SecondNs;
  EXPECT_TRUE(shouldStopTiming(*Self, Short, Now));
  // The same function may be slow on this path alone.
  Short.FinishedNs = 1'000'000;
  EXPECT_FALSE(shouldStopTiming(*Self, Short, Now));
}

TEST_F(Time, OneLongCallDoesNotGetEveryNewPathTimed) {
  auto CallFor = [&](uint64_t Ns) {
    enter('a');
    NowNs += Ns;
    leave();
  };
  for (int I = 0; I < 20; ++I)
    CallFor(1000);
  CallFor(4'000'000);
  enter('m');
  Self->Times->EventNs = 50;
  Self->Intervals.TimedEvents = 40'000;
  EXPECT_TRUE(nodeOf(enter('a')).IsHot);
  leave();
  leave();

  Self->Intervals.TimedEvents = 0;
  for (int I = 0; I < 20; ++I)
    CallFor(100'000);
  enter('n');
  Self->Intervals.TimedEvents = 40'000;
  EXPECT_FALSE(nodeOf(enter('a')).IsHot);
}

TEST_F(Time, ShortSystemCallsAddUpAtTheirSite) {
  abi::BlockHeader &Caller = enter('m');
  *Self->Position = &slotOf(Caller, TestLayout::CallSlot);
  for (int I = 0; I < 5; ++I)
    callLibrary(CallKind::System, 300);
  NowNs += 50;
  leave();
  auto Times = records<format::TimeRecord>(format::Tag::Time);
  ASSERT_EQ(Times.size(), 1U);
  EXPECT_EQ(Times[0]->Node, nodeOf(Caller).id());
  EXPECT_EQ(Times[0]->Place, abi::placeOfSite(0));
  EXPECT_EQ(Times[0]->SystemNs, 1500U);
  EXPECT_EQ(Times[0]->SquaresUs, 0U);
  EXPECT_EQ(nodeOf(Caller).Record->BeforeSamplesNs, 50U);
}

// The coarse clock dates the call's start before the end of the previous call.
TEST_F(Time, ABufferedCallClaimsTheSleepThatASampleFoundFirst) {
  constexpr uint64_t SleptNs = 100'000'000;
  enter('m');
  uint64_t BegunCoarseNs = os::coarseMonotonicNs() - SleptNs;
  NowNs = BegunCoarseNs;
  callLibrary(CallKind::System, 300);
  NowNs += SleptNs;
  Self->Record->AccountedNs = Self->Intervals.SleepFoundAtNs = NowNs;
  Self->Intervals.UnclaimedNs = SleptNs;
  Recorder.endCall(*Self,
                   {CallKind::Buffered, reinterpret_cast<uintptr_t>(fgetc)},
                   BegunCoarseNs);
  EXPECT_EQ(records<format::TimeRecord>(format::Tag::Time).back()->WaitNs,
            SleptNs);
}

TEST_F(Time, AThreadSaysWhereItWaitsWhileItDoes) {
  enter('m');
  LibraryCall Call = {CallKind::Waiting, reinterpret_cast<uintptr_t>(pause)};
  uint64_t Begun = Recorder.beginCall(*Self, Call);
  EXPECT_EQ(Self->Record->WaitingIn,
            records<format::TimeRecord>(format::Tag::Time).at(0)->Self);
  EXPECT_EQ(Self->Record->WaitingSinceNs, NowNs);
  Recorder.endCall(*Self, Call, Begun);
  EXPECT_EQ(Self->Record->WaitingIn, 0U);
}

TEST_F(Time, ACallIsKnownOnlyWhileTheStackHasItsReturnAddresses) {
  uintptr_t Stack[3] = {10, 20, 30};
  const uintptr_t *Words[3];
  ReturnAddresses Returns(addressOf(&Stack[1]), Words, 3);
  for (uintptr_t &Word : Stack)
    Returns.add(addressOf(&Word));
  format::TimeRecord Record = {};
  CallKey Key = {nullptr, nullptr, 1, Returns.Lowest};
  locked([&] { Self->Calls.Known.add(*Self, Key, Returns, Record); });
  Stack[0] = 11;
  EXPECT_EQ(Self->Calls.Known.find(Key), &Record);
  Stack[2] = 31;
  EXPECT_EQ(Self->Calls.Known.find(Key), nullptr);
}

TEST_F(Time, ANewThreadKnowsThePathThatStartedIt) {
  Node &Creator = nodeOf(enter('m'));
  uintptr_t Handle = os::threadHandle();
  Recorder.beginSpawn(*Self, addressOf(&Handle));
  Recorder.endSpawn(*Self, Handle);
  EXPECT_EQ(newThread()->Record->Origin, Creator.id());
}

} // namespace
} // namespace ppprofiler::rt
