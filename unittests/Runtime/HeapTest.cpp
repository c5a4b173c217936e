#include "recorders/heap/Heap.h"

#include <gtest/gtest.h>
#include <map>
#include <memory>
#include <random>

namespace ppprofiler::rt {
namespace {

struct TestOwner : HeapOwner {
  TestOwner() : HeapOwner{&Sums, BlockKind::Allocated, 0} {}
  format::HeapRecord Sums = {};
};

class Blocks : public testing::Test {
protected:
  void SetUp() override { Now.Record = &Record; }

  uint64_t atPeak(const TestOwner &Owner) const {
    return Owner.Sums.Peak == Record.HeapPeaks ? Owner.Sums.PeakBytes
                                               : Owner.Sums.LiveBytes;
  }

  Recording Now = {};
  format::ProcessRecord Record = {};
  std::unique_ptr<Heap> Live = std::make_unique<Heap>();
  TestOwner First;
  TestOwner Second;
};

TEST_F(Blocks, EachOwnerKeepsItsPartOfThePeak) {
  Live->add(Now, {16, 100, &First});
  Live->add(Now, {32, 30, &Second});
  Live->remove(Now, 16, false);
  Live->add(Now, {48, 50, &Second});
  EXPECT_EQ(atPeak(First), 100U);
  EXPECT_EQ(atPeak(Second), 30U);
  EXPECT_EQ(First.Sums.LiveBytes, 0U);
  EXPECT_EQ(Second.Sums.LiveBytes, 80U);
}

TEST_F(Blocks, AnySizeAtAnyAddressIsFoundAgain) {
  std::mt19937_64 Random(1); // NOLINT(cert-msc32-c,cert-msc51-cpp)
  std::map<uintptr_t, uint64_t> Expected;
  uint64_t Sum = 0;
  for (int I = 0; I < 100'000; ++I) {
    uintptr_t Tag = Random() % 8 ? 0 : uintptr_t{1} << 56;
    uintptr_t Address = Tag + 4 * (1 + Random() % 5000);
    if (auto Known = Expected.find(Address); Known != Expected.end()) {
      ASSERT_EQ(Live->remove(Now, Address, false).Size, Known->second);
      Sum -= Known->second;
      Expected.erase(Known);
    } else {
      ASSERT_EQ(Live->remove(Now, Address, false).Owner, nullptr);
      Live->add(Now, {Address, Expected[Address] = Random() % 2048, &First});
      Sum += Expected[Address];
    }
    ASSERT_EQ(First.Sums.LiveBytes, Sum);
  }
}

TEST_F(Blocks, OneAtTheSameAddressReplacesTheLast) {
  for (uint64_t Old : {100, 5000}) {
    for (uint64_t New : {7, 7000}) {
      Live->add(Now, {16, Old, &First});
      Live->add(Now, {16, New, &Second});
      EXPECT_EQ(First.Sums.LiveBytes, 0U) << Old << " " << New;
      EXPECT_EQ(Live->remove(Now, 16, true).Owner, &Second);
    }
  }
  EXPECT_EQ(Second.Sums.ShortLived, 4U);
}

TEST_F(Blocks, AMappingIsSplitByWhatIsUnmappedOrMappedOverIt) {
  Live->map(Now, {1000, 1000, &First});
  Live->unmap(Now, {1100, 1200});
  Live->map(Now, {1900, 300, &Second});
  EXPECT_EQ(First.Sums.LiveBytes, 800U);
  Live->unmap(Now, {0, 2100});
  EXPECT_EQ(First.Sums.LiveBytes, 0U);
  EXPECT_EQ(Second.Sums.LiveBytes, 100U);
}

TEST_F(Blocks, ReservedPagesCountOnceTheyAreCommitted) {
  Live->map(Now, {1000, 1000, nullptr});
  Live->commit(Now, {1000, 1100}, &First);
  Live->commit(Now, {500, 1300}, &Second);
  EXPECT_EQ(First.Sums.LiveBytes, 100U);
  EXPECT_EQ(Second.Sums.LiveBytes, 200U);
  Live->commit(Now, {1050, 1250}, nullptr);
  EXPECT_EQ(Live->liveBytes(), 100U);
}

TEST_F(Blocks, APoolLendsItsBytesAndTakesItsBlocksWithIt) {
  Live->add(Now, {4096, 4096, &First});
  Live->addPooled(Now, {4096, 100, &Second});
  Live->addPooled(Now, {4196, 200, &Second});
  Live->removePooled(Now, {4096, 4097});
  EXPECT_EQ(Second.Sums.LiveBytes, 200U);
  EXPECT_EQ(Live->liveBytes(), 4096U);
  Live->remove(Now, 4096, false);
  EXPECT_EQ(First.Sums.LiveBytes + Second.Sums.LiveBytes, 0U);
  EXPECT_EQ(atPeak(Second), 300U);
  EXPECT_EQ(atPeak(First), 4096U - 300);
}

} // namespace
} // namespace ppprofiler::rt
