// A process that records into a temporary file, with a clock that the test
// sets, and functions whose probes the test plays.

#ifndef PPPROFILER_UNITTESTS_RUNTIME_RECORDERFIXTURE_H
#define PPPROFILER_UNITTESTS_RUNTIME_RECORDERFIXTURE_H

#include "core/Locks.h"
#include "core/Thread.h"
#include "os/Process.h"

#include <gtest/gtest.h>

#include <cstring>
#include <map>
#include <string>
#include <unistd.h>
#include <vector>

namespace ppprofiler::rt {

/// What the compiler writes for a function with one call site and two lines.
struct TestLayout {
  static constexpr uint32_t CallSlot = 0;
  static constexpr uint32_t ExitSlot = 1;
  static constexpr uint32_t FirstLine = abi::placeOfSite(1);

  abi::Label Labels[4];
  abi::Layout Header;
  abi::Scope Own;
  abi::SlotInfo Slots[2];
  abi::Event Entry;
  abi::Step Enters;
  abi::Event Exit;
  abi::Step Leaves;
  uint8_t Details[32];
  abi::Relative Texts[3];
  char Name[2];
  char File[2];
  char Callee[2];
};

struct TestCall {
  char Callee = '?';
  uint8_t Flags = 0;
};

template <typename Mode, typename ThreadType>
class RecorderFixture : public testing::Test {
protected:
  void SetUp() override {
    NowNs = 1'000'000'000;
    P.Current = &State;
    P.Mode = &Recorder;
    P.IsOn = true;
    P.FirstPid = os::processId();
    P.Chosen.FilePattern = Path.c_str();
    P.Chosen.Sampling.IsOn = false;
    P.Clock.Monotonic = [] { return NowNs; };
    ASSERT_TRUE(locked([&] { return ensureRecording(P); }));
    Self = newThread();
  }

  void TearDown() override {
    Local.Self = nullptr;
    Local.Position = &NoPosition;
    unlink(Path.c_str());
  }

  template <typename Action> auto locked(Action Run) {
    Uninterrupted Guard;
    ProcessLock Lock(P);
    return Run();
  }

  /// The calling thread becomes another.
  ThreadType *newThread() {
    Local.Self = nullptr;
    auto *Made = locked([&] { return startThread(P, nullptr); });
    Local.Position = Made->Position;
    return static_cast<ThreadType *>(Made);
  }

  /// Functions with capital names are flat.
  TestLayout &layout(char Name, TestCall Call = {}) {
    auto [Known, IsNew] = Layouts.try_emplace(Name);
    TestLayout &Made = Known->second;
    if (!IsNew)
      return Made;
    bool IsFlat = isupper(Name);
    auto Offset = [&](const void *Part) -> uint32_t {
      return addressOf(Part) - addressOf(&Made.Header);
    };
    Made.Header = {Bytes(&Name, 1).hash(),
                   IsFlat ? abi::LayoutFlat : 0U,
                   1,
                   2,
                   1 + abi::CountersOfTargets,
                   Offset(Made.Details),
                   Offset(Made.Texts),
                   3,
                   TestLayout::FirstLine + 2};
    Made.Slots[TestLayout::CallSlot] =
        abi::makeSlotInfo(0, abi::SlotKind::Call);
    Made.Entry = {Offset(&Made.Entry),
                  IsFlat ? abi::EventKind::FlatEntry : abi::EventKind::Entry,
                  0,
                  1,
                  {0xffff00U << (Name % 8)},
                  0};
    Made.Exit = {
        Offset(&Made.Exit), abi::EventKind::Steps, abi::EventEnds, 1, {}, 0};
    Made.Exit.Slot = TestLayout::ExitSlot;
    Made.Leaves = 1;
    const uint8_t Details[] = {1, 5, IsFlat, 1, 0, Call.Flags, 1, 0, 4, 0,
                               3, 0, 1,      0, 2, 2,          1, 0, 0};
    memcpy(Made.Details, Details, sizeof(Details));
    Made.Name[0] = Name;
    Made.Callee[0] = Call.Callee;
    const char *Texts[] = {Made.Name, Made.File, Made.Callee};
    for (unsigned I = 0; I < 3; ++I)
      Made.Texts[I] = addressOf(Texts[I]) - addressOf(&Made.Texts[I]);
    return Made;
  }

  Code &code(char Name) {
    return *locked([&] { return addCode(P, layout(Name).Header); });
  }

  Probe entryOf(char Name) { return {code(Name), layout(Name).Entry, 0, 0}; }

  /// Calls it from the innermost open call, as probes that call out would.
  abi::BlockHeader &enter(char Name) {
    if (!Open.empty())
      *Self->Position = &slotOf(*Open.back().second, TestLayout::CallSlot);
    Open.emplace_back(
        Name, Recorder.enter(*Self, entryOf(Name), **Self->Position, 0));
    return *Open.back().second;
  }

  void leave() {
    auto [Name, Block] = Open.back();
    Open.pop_back();
    Recorder.step(*Self, {code(Name), layout(Name).Exit, 0, 0}, *Block);
  }

  template <typename Record> std::vector<Record *> records(format::Tag Kind) {
    std::vector<Record *> Found;
    State.File.forEachRecord([&](format::RecordHeader &Header) {
      if (Header.Kind == Kind)
        Found.push_back(reinterpret_cast<Record *>(&Header));
    });
    return Found;
  }

  static inline uint64_t NowNs;
  std::string Path =
      testing::TempDir() + "recorder-test-" + std::to_string(getpid());
  Process P;
  Mode Recorder;
  Recording State = {};
  ThreadType *Self = nullptr;
  std::map<char, TestLayout> Layouts;
  std::vector<std::pair<char, abi::BlockHeader *>> Open;
};

} // namespace ppprofiler::rt

#endif
