#include "core/Arena.h"
#include "core/Settings.h"
#include "os/Image.h"
#include "os/linux/ElfNotes.h"
#include "support/Map.h"

#include <gtest/gtest.h>

#include <link.h>

namespace ppprofiler::rt {
namespace {

struct PointKey {
  uint64_t X;
  uint64_t Y;
};

struct Point : PointKey {
  uint64_t Number;
};

struct RationedMemory {
  Arena Memory = {};
  unsigned Left = UINT32_MAX;

  void *allocateMemory(size_t Size) {
    if (!Left)
      return nullptr;
    --Left;
    return Memory.allocate(Size);
  }
};

TEST(Map, FindsEveryEntryAsItGrows) {
  RationedMemory Memory;
  Map<PointKey, Point> Points = {};
  EXPECT_EQ(Points.find({0, 0}), nullptr);
  for (uint64_t I = 0; I < 1000; ++I)
    ASSERT_TRUE(Points.add({{I / 10, I % 10}, I}, Memory));
  for (uint64_t I = 0; I < 1000; ++I)
    EXPECT_EQ(Points.findOrAdd({I / 10, I % 10}, Memory)->Number, I);
  EXPECT_EQ(Points.find({3, 10}), nullptr);
}

TEST(Map, KeepsItsEntriesWhenMemoryRunsOut) {
  RationedMemory Memory = {{}, 6};
  Map<PointKey, Point> Points = {};
  uint64_t Count = 0;
  while (Points.add({{Count, 0}, Count + 1}, Memory))
    ++Count;
  ASSERT_GT(Count, 0U);
  EXPECT_EQ(Points.find({Count - 1, 0})->Number, Count);
  EXPECT_EQ(Points.find({Count, 0}), nullptr);
}

TEST(Text, DropsWhatDoesNotFitAndSaysSo) {
  Text<8> Short;
  (Short.clear() << "0x").number(255, 16);
  EXPECT_STREQ(Short.terminated(), "0xff");
  EXPECT_FALSE(Short.overflowed());
  Short << "123456";
  EXPECT_STREQ(Short.terminated(), "0xff123");
  EXPECT_TRUE(Short.overflowed());
}

TEST(Settings, ReadsUnitsInAnyCase) {
  Settings Chosen;
  EXPECT_EQ(Chosen.read("PPPROFILER_MODE= Trace\r"), nullptr);
  EXPECT_EQ(Chosen.read("PPPROFILER_MAX_SIZE=3 MiB"), nullptr);
  EXPECT_EQ(Chosen.read("PPPROFILER_TRACE_MIN_DURATION=5us"), nullptr);
  EXPECT_EQ(Chosen.read("PPPROFILER_SAMPLING=off"), nullptr);
  EXPECT_EQ(Chosen.Recording, Mode::Trace);
  EXPECT_EQ(Chosen.MaxSize, 3 * Megabyte);
  EXPECT_EQ(Chosen.MinDurationNs, 5000U);
  EXPECT_FALSE(Chosen.Sampling.IsOn);
}

TEST(Settings, ABadValueChangesNothing) {
  Settings Chosen;
  for (const char *Bad : {"PPPROFILER_MODE=fast", "PPPROFILER_MAX_SIZE=1",
                          "PPPROFILER_MAX_SIZE=M", "PPPROFILER_MAX_SIZE=-4M",
                          "PPPROFILER_MAX_SIZE=18446744073709551680K",
                          "PPPROFILER_FILE=~/o", "PPPROFILER_FILE=%z.ppp"})
    EXPECT_NE(Chosen.read(Bad), nullptr) << Bad;
  EXPECT_EQ(Chosen.Recording, Mode::Profile);
  EXPECT_EQ(Chosen.MaxSize, Settings().MaxSize);
  EXPECT_TRUE(Chosen.FilePattern.empty());
}

TEST(ElfNotes, StepsOverANoteThatEndsOffAnEightByteBoundary) {
  const uint32_t Notes[] = {4, 4, 3, 0x554e47, 1, 4, 4, 7, 0x434241, 42};
  Elf64_Phdr Segment = {PT_NOTE, 0, 0, 0, 0, 0, sizeof(Notes), 8};
  abi::LoadedImage Image = {PPPROFILER_ABI_VERSION, addressOf(Notes), &Segment,
                            1, ""};
  EXPECT_EQ(os::findNote(Image, "ABC", 7).Data,
            reinterpret_cast<const char *>(&Notes[9]));
  EXPECT_TRUE(os::findNote(Image, "ABC", 3).empty());
}

TEST(CodeRange, FindsTheFunctionAroundAnAddress) {
  uintptr_t FrameIndex = 0;
  dl_iterate_phdr(
      [](dl_phdr_info *Program, size_t, void *Found) {
        for (unsigned I = 0; I < Program->dlpi_phnum; ++I)
          if (Program->dlpi_phdr[I].p_type == PT_GNU_EH_FRAME)
            *static_cast<uintptr_t *>(Found) =
                Program->dlpi_addr + Program->dlpi_phdr[I].p_vaddr;
        return 1;
      },
      &FrameIndex);
  auto Start = reinterpret_cast<uintptr_t>(&os::findCodeRange);
  EXPECT_EQ(os::findCodeRange(FrameIndex, Start + 8).Start, Start);
  EXPECT_EQ(os::findCodeRange(FrameIndex, addressOf(&FrameIndex)).Size, 0U);
  EXPECT_EQ(os::findCodeRange(0, Start).Size, 0U);
}

} // namespace
} // namespace ppprofiler::rt
