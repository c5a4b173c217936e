#include "recorders/heap/Heap.h"

#include <gtest/gtest.h>

namespace ppprofiler::rt {
namespace {

class Blocks : public testing::Test {
protected:
  void SetUp() override { Now.Record = &Record; }

  uint64_t atPeak(const format::HeapRecord &Owner) const {
    return Owner.Peak == Record.HeapPeaks ? Owner.PeakBytes : Owner.LiveBytes;
  }

  Recording Now = {};
  format::ProcessRecord Record = {};
  Heap Live = {};
  format::HeapRecord First = {};
  format::HeapRecord Second = {};
};

TEST_F(Blocks, EachOwnerKeepsItsPartOfThePeak) {
  Live.add(Now, {16, 100, &First});
  Live.add(Now, {32, 30, &Second});
  Live.remove(Now, 16, false);
  Live.add(Now, {48, 50, &Second});
  EXPECT_EQ(atPeak(First), 100U);
  EXPECT_EQ(atPeak(Second), 30U);
  EXPECT_EQ(First.LiveBytes, 0U);
  EXPECT_EQ(Second.LiveBytes, 80U);
}

TEST_F(Blocks, AllAreFoundAfterGrowthAndRemovals) {
  constexpr uintptr_t Count = 20'000;
  for (uintptr_t I = 1; I <= Count; ++I)
    Live.add(Now, {16 * I, I, &First});
  for (uintptr_t Parity : {1, 2})
    for (uintptr_t I = Parity; I <= Count; I += 2)
      ASSERT_EQ(Live.remove(Now, 16 * I, false).Size, I);
  EXPECT_EQ(First.LiveBytes, 0U);
  EXPECT_EQ(Live.remove(Now, 16, false).Owner, nullptr);
}

TEST_F(Blocks, OneAtTheSameAddressReplacesTheLast) {
  Live.add(Now, {16, 100, &First});
  Live.add(Now, {16, 7, &Second});
  EXPECT_EQ(First.LiveBytes, 0U);
  EXPECT_EQ(Live.remove(Now, 16, true).Owner, &Second);
  EXPECT_EQ(Second.ShortLived, 1U);
}

} // namespace
} // namespace ppprofiler::rt
