#include "RecorderFixture.h"
#include "recorders/profile/ProfileRecorder.h"

namespace ppprofiler::rt {
namespace {

using format::WaitKind;

class Locks : public RecorderFixture<ProfileRecorder, LinkedThread> {
protected:
  /// A new thread, at the call in the function of that name.
  LinkedThread &threadIn(char Name) {
    Open.clear();
    Self = newThread();
    *Self->Position = &slotOf(enter(Name), TestLayout::CallSlot);
    Names[callingPoint(*Self)->Call.Node] = Name;
    return *Self;
  }

  /// By the names of the waiter and the holder, or - for none.
  std::map<std::string, uint64_t> blame() {
    std::map<std::string, uint64_t> Ns;
    for (auto *Each : records<format::LockWaitRecord>(format::Tag::LockWait))
      if (Each->WaitNs)
        Ns[{Names[Each->Waiter.Node], Names[Each->Holder.Node]}] +=
            Each->WaitNs;
    return Ns;
  }

  std::map<format::Id, char> Names = {{0, '-'}};
};

TEST_F(Locks, EachHolderIsBlamedForItsOwnPartOfAWait) {
  LockUse Mutex = {0x1000, WaitKind::Mutex};
  LinkedThread &Slow = threadIn('s');
  LinkedThread &First = threadIn('a');
  LinkedThread &Second = threadIn('b');
  Recorder.beginLockWait(First, Mutex, nullptr);
  NowNs += 100;
  Recorder.beginLockWait(Second, Mutex, nullptr);
  NowNs += 5000;
  Recorder.release(Slow, Mutex);
  NowNs += 30;
  Recorder.endLockWait(First, false);
  NowNs += 2;
  Recorder.release(First, Mutex);
  NowNs += 40;
  Recorder.endLockWait(Second, false);
  EXPECT_EQ(
      blame(),
      (std::map<std::string, uint64_t>{
          {"as", 5100}, {"a-", 30}, {"bs", 5000}, {"ba", 2}, {"b-", 70}}));
}

TEST_F(Locks, AVictimThatWakesTheNextPassesOnTheBlame) {
  LockUse OfFirst = {0x1000, WaitKind::Futex};
  LockUse OfSecond = {0x2000, WaitKind::Futex};
  LinkedThread &Slow = threadIn('s');
  LinkedThread &First = threadIn('a');
  LinkedThread &Second = threadIn('b');
  Recorder.beginLockWait(First, OfFirst, nullptr);
  Recorder.beginLockWait(Second, OfSecond, nullptr);
  NowNs += 5000;
  Recorder.release(Slow, OfFirst);
  Recorder.endLockWait(First, false);
  NowNs += 7;
  Recorder.release(First, OfSecond);
  Recorder.endLockWait(Second, false);
  EXPECT_EQ(blame(), (std::map<std::string, uint64_t>{
                         {"as", 5000}, {"bs", 5000}, {"ba", 7}}));
}

TEST_F(Locks, ATimeoutIsNotBlamedOnACallThatWokeAnother) {
  LockUse Condition = {0x1000, WaitKind::Condition};
  LinkedThread &Waker = threadIn('s');
  LinkedThread &Waiter = threadIn('a');
  Recorder.beginLockWait(Waiter, Condition, nullptr);
  Recorder.release(Waker, Condition);
  NowNs += 50'000;
  Recorder.endLockWait(Waiter, true);
  EXPECT_EQ(blame(), (std::map<std::string, uint64_t>{{"a-", 50'000}}));
}

} // namespace
} // namespace ppprofiler::rt
