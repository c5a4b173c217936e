#include "RecorderFixture.h"
#include "recorders/csv/Csv.h"
#include "recorders/trace/Trace.h"

#include <fstream>

namespace ppprofiler::rt {
namespace {

class Csv : public RecorderFixture<CsvRecorder, CsvThread> {
protected:
  /// The first two fields of each line.
  std::string events() {
    std::ifstream File(Path);
    std::string All;
    for (std::string Line; std::getline(File, Line);)
      All += Line.substr(0, Line.find('|', Line.find('|') + 1)) + " ";
    return All;
  }
};

TEST_F(Csv, EachEventIsInTheFileAtOnce) {
  enter('m');
  enter('a');
  EXPECT_EQ(events(), "enter|m enter|a ");
  leave();
  EXPECT_EQ(events(), "enter|m enter|a exit|a ");
}

TEST_F(Csv, CallsThatAJumpHasLeftEndAtTheNextEvent) {
  enter('m');
  enter('a');
  enter('b');
  Open.resize(1);
  enter('c');
  EXPECT_EQ(events(), "enter|m enter|a enter|b exit|b exit|a enter|c ");
}

class Trace : public RecorderFixture<TraceRecorder, TraceThread> {
protected:
  void SetUp() override {
    // The trace then goes by the test's clock.
    os::forbidCycleCounter();
    RecorderFixture::SetUp();
  }

  /// An opening bracket for each entry, and a closing one for each exit.
  std::string events() {
    const auto *Block =
        records<format::TraceBlockRecord>(format::Tag::TraceBlock).at(0);
    std::string All;
    for (uint32_t At = Block->EventsOffset; At < Block->Header.Size;
         At += sizeof(uint64_t))
      if (uint64_t Word = *pointerAt<uint64_t>(addressOf(Block) + At))
        All +=
            " ()o"[Word >> (format::EventTickBits + format::EventFunctionBits)];
    return All;
  }
};

TEST_F(Trace, EventsAreNested) {
  abi::BlockHeader &Outer = enter('m');
  EXPECT_EQ(depthOf(enter('a')), 1U);
  EXPECT_EQ(depthOf(slotOf(Outer, TestLayout::ExitSlot)), 0U);
  EXPECT_EQ(depthOf(*NoPosition), UnknownDepth);
  leave();
  enter('b');
  leave();
  leave();
  EXPECT_EQ(events(), "(()())");
}

TEST_F(Trace, AShortCallIsTakenBack) {
  Self->Shared->MinDurationTicks = 1000;
  enter('m');
  enter('a');
  NowNs += 999;
  leave();
  enter('b');
  NowNs += 1000;
  leave();
  EXPECT_EQ(events(), "(()");
}

TEST_F(Trace, TheEndOfAThreadEndsItsCalls) {
  enter('m');
  enter('a');
  locked([&] { Recorder.endThread(*Self); });
  EXPECT_EQ(events(), "(())");
}

} // namespace
} // namespace ppprofiler::rt
