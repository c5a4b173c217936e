#include "RecorderFixture.h"
#include "recorders/profile/ProfileRecorder.h"

#include <array>

namespace ppprofiler::rt {
namespace {

/// A return address, and the words up to the next one.
struct TestFrame {
  uintptr_t Return;
  unsigned Words;
};

constexpr TestFrame Allocator = {100, 2};
constexpr TestFrame LeftCall = {200, 3};
constexpr TestFrame RightCall = {300, 3};
constexpr TestFrame Main = {400, 1};

class Stacks : public RecorderFixture<ProfileRecorder, LinkedThread> {
protected:
  /// Takes the frames from the outermost inwards, and gives the stack's depth.
  uintptr_t push(const std::vector<TestFrame> &Frames) {
    Returns.clear();
    uintptr_t *Word = Memory.end();
    for (const TestFrame &Each : Frames) {
      Word -= Each.Words;
      *Word = Each.Return;
      Returns.insert(Returns.begin(), Word);
    }
    return addressOf(Word);
  }

  /// Every frame leads to the same node, as in a folded recursion.
  void teach(const std::vector<TestFrame> &Frames) {
    uintptr_t Depth = push(Frames);
    locked([&] {
      KnownStacks::Lesson Learnt(Known, *Self, nullptr, Depth, Entries);
      for (const uintptr_t *Word : Returns)
        Learnt.add(addressOf(Word));
      Learnt.reach(0, {&Self->Tree.Root});
      Learnt.finish(&Point);
    });
  }

  CallPoint *find(const std::vector<TestFrame> &Frames) {
    return Known.find(nullptr, push(Frames));
  }

  std::array<uintptr_t, 1000> Memory = {};
  std::vector<const uintptr_t *> Returns;
  KnownStacks Known = {};
  uint32_t Entries = 0;
  CallPoint Point = {};
};

TEST_F(Stacks, ANewOrderOfKnownRecursiveCallsNeedsNoUnwinding) {
  teach({Main, LeftCall, LeftCall, RightCall, RightCall, LeftCall, Allocator});
  EXPECT_EQ(find({Main, LeftCall, RightCall, LeftCall, RightCall, LeftCall,
                  Allocator}),
            &Point);
  EXPECT_EQ(find({Main, RightCall, LeftCall, LeftCall, RightCall, LeftCall,
                  Allocator}),
            nullptr)
      << "main was never seen to lead to that call";
}

TEST_F(Stacks, AFrameWhoseSizeVariesIsKnownByItsPlace) {
  constexpr TestFrame Small = {500, 4};
  constexpr TestFrame Large = {500, 9};
  teach({Main, Small, Allocator});
  teach({Main, Large, Allocator});
  teach({Main, Small, Allocator});
  EXPECT_EQ(find({Main, Large, Allocator}), &Point);
  EXPECT_EQ(find({Main, Small, Allocator}), &Point);
  EXPECT_EQ(find({Main, {500, 6}, Allocator}), nullptr);
}

TEST_F(Stacks, ADeepStackIsLearntInAFewRounds) {
  std::vector<TestFrame> Deep(200, LeftCall);
  Deep.front() = Main;
  Deep.back() = Allocator;
  teach(Deep);
  EXPECT_EQ(find(Deep), nullptr);
  for (int Round = 0; Round < 3; ++Round)
    teach(Deep);
  EXPECT_EQ(find(Deep), &Point);
}

} // namespace
} // namespace ppprofiler::rt
