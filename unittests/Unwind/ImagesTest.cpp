#include "os/Image.h"
#include "os/LibraryFunction.h"
#include "os/LoadedCode.h"

#include "gmock/gmock.h"
#include "gtest/gtest.h"

#include <dlfcn.h>
#include <link.h>
#include <ucontext.h>

using namespace ppprofiler::rt;
using testing::EndsWith;

namespace {

os::LibraryFunction Found;

std::string text(Bytes Text) { return {Text.begin(), Text.end()}; }

class Images : public testing::Test {
  void SetUp() override { os::prepareToFindCode(); }
};

TEST_F(Images, PrefersTheNameThatAProgrammerCalls) {
  for (const char *Name : {"malloc", "free", "open", "read", "fopen"}) {
    uintptr_t Start = addressOf(dlsym(RTLD_DEFAULT, Name));
    ASSERT_TRUE(os::describeLibraryFunction(Start + 3, Found));
    EXPECT_EQ(text(Found.Symbol), Name);
    EXPECT_EQ(Found.Start, Start);
  }
}

TEST_F(Images, DescribesALibraryWhereverItWasLinked) {
  for (const char *Path : {RELAY3, RELAY_WITH_BASE}) {
    void *Library = dlopen(Path, RTLD_NOW);
    uintptr_t Relay = addressOf(dlsym(Library, "relay"));
    constexpr unsigned Size = 11;
    ASSERT_TRUE(os::describeLibraryFunction(Relay + Size - 1, Found));
    EXPECT_EQ(text(Found.Symbol), "relay");
    EXPECT_EQ(text(Found.Path), Path);
    EXPECT_EQ(Found.Bias, static_cast<link_map *>(Library)->l_addr);
    ASSERT_TRUE(os::describeLibraryFunction(Relay + Size, Found));
    EXPECT_EQ(text(Found.Symbol), "");
    EXPECT_EQ(os::findLoadedCode(Relay).Permanent.End, 0U);
    dlclose(Library);
    EXPECT_FALSE(os::describeLibraryFunction(Relay, Found));
  }
  EXPECT_EQ(text(Found.BuildId), "\x01\x23\x45\x67\x89");
}

TEST_F(Images, DescribesTheProgramAndTheVdso) {
  ASSERT_TRUE(
      os::describeLibraryFunction(reinterpret_cast<uintptr_t>(&text), Found));
  EXPECT_THAT(text(Found.Path), EndsWith("UnwindTests"));
  EXPECT_EQ(text(Found.Symbol), "");
  void *Vdso = dlopen("linux-vdso.so.1", RTLD_NOW | RTLD_NOLOAD);
  ASSERT_TRUE(os::describeLibraryFunction(
      addressOf(dlsym(Vdso, "__vdso_clock_gettime")), Found));
  EXPECT_EQ(text(Found.Path), "[vdso]");
  EXPECT_EQ(text(Found.Symbol), "clock_gettime");
}

TEST_F(Images, FindsNothingOutsideThem) {
  std::vector<char> Heap(1 << 20);
  for (uintptr_t Address :
       {uintptr_t{0}, addressOf(&Heap), addressOf(Heap.data()), UINTPTR_MAX})
    EXPECT_FALSE(os::describeLibraryFunction(Address, Found));
}

TEST_F(Images, DescribesOnLittleStack) {
  static uintptr_t Address;
  Address = addressOf(dlsym(RTLD_DEFAULT, "qsort"));
  std::vector<char> Room(1 << 16, 'x');
  ucontext_t Main, Fiber;
  getcontext(&Fiber);
  Fiber.uc_stack = {Room.data(), 0, Room.size()};
  Fiber.uc_link = &Main;
  makecontext(&Fiber, [] { os::describeLibraryFunction(Address, Found); }, 0);
  swapcontext(&Main, &Fiber);
  EXPECT_EQ(text(Found.Symbol), "qsort");
  auto Lowest = std::find_if(Room.begin(), Room.end(),
                             [](char Byte) { return Byte != 'x'; });
  EXPECT_LT(Room.end() - Lowest, 1536);
}

/// Makes a .eh_frame_hdr, followed by a .eh_frame with three functions of 16
/// bytes, 32 bytes apart. Word is the type of their addresses.
template <typename Word> class Tables {
public:
  explicit Tables(bool HasTable) {
    constexpr uint8_t Format = sizeof(Word) == 4 ? 0x0b : 0x0c;
    constexpr uint8_t FromHere = 0x10 | Format;
    constexpr uint8_t FromIndex = 0x30 | Format;
    constexpr size_t Section = 128;
    constexpr size_t CommonSize = 20;
    constexpr size_t EntrySize = 12 + 2 * sizeof(Word);
    put<uint8_t>({1, FromHere, 3, HasTable ? FromIndex : uint8_t{0xff}});
    put<Word>({Word(Section - Used)});
    put<uint32_t>({3});
    for (unsigned I = 0; HasTable && I < 3; ++I)
      put<Word>({Word(function(I) - index()),
                 Word(Section + CommonSize + I * EntrySize)});
    Used = Section;
    put<uint32_t>({CommonSize - 4, 0});
    put<uint8_t>({1, 'z', 'R', 0, 1, 0x78, 16, 1, FromHere, 0, 0, 0});
    for (unsigned I = 0; I < 3; ++I) {
      put<uint32_t>({EntrySize - 4, uint32_t(Used + 4 - Section)});
      put<Word>({Word(function(I) - index() - Used), 16});
      put<uint32_t>({0});
    }
  }

  uintptr_t index() const { return addressOf(Data); }
  uintptr_t function(unsigned I) const { return index() + 4096 + 32 * I; }

private:
  template <typename T> void put(std::initializer_list<T> Values) {
    memcpy(Data + Used, Values.begin(), Values.size() * sizeof(T));
    Used += Values.size() * sizeof(T);
  }

  char Data[512] = {};
  size_t Used = 0;
};

template <typename Word> void searchTables(bool HasTable) {
  Tables<Word> Made(HasTable);
  EXPECT_EQ(os::findCodeRange(Made.index(), Made.function(0) - 1).Size, 0U);
  for (unsigned I = 0; I < 3; ++I) {
    uintptr_t Start = Made.function(I);
    EXPECT_EQ(os::findCodeRange(Made.index(), Start + 15).Start, Start);
    EXPECT_EQ(os::findCodeRange(Made.index(), Start + 16).Size, 0U);
  }
}

TEST(FrameIndex, ReadsEachEncodingThatLinkersWrite) {
  for (bool HasTable : {true, false}) {
    searchTables<int32_t>(HasTable);
    searchTables<int64_t>(HasTable);
  }
}

} // namespace
