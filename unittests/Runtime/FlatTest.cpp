#include "RecorderFixture.h"
#include "recorders/profile/ProfileRecorder.h"
#include "recorders/profile/flat/FlatPaths.h"
#include "recorders/profile/paths/Slots.h"

namespace ppprofiler::rt {
namespace {

class Flat : public RecorderFixture<ProfileRecorder, FlatThread> {
protected:
  uint64_t *countersOf(char Name) {
    return static_cast<uint64_t *>(Recorder.enterFlat(*Self, entryOf(Name)));
  }

  /// The names of the frames that are missing below Caller's call.
  std::string missingBetween(char Caller, const Code *Callee) {
    CodePoint At = {&code(Caller), abi::placeOfSite(0)};
    Jumps Found = locked([&] { return jumpsBetween(*Self, At, Callee); });
    std::string Names = Found.Fits ? "" : "!";
    for (unsigned I = 0; I < Found.Count; ++I)
      Names += Found.Missing[I].Running->ownFunction()->Symbol.Data;
    return Names;
  }
};

TEST_F(Flat, EachThreadHasItsOwnCounters) {
  uint64_t *First = countersOf('A');
  EXPECT_EQ(countersOf('A'), First);
  Self = newThread();
  EXPECT_NE(countersOf('A'), First);
}

TEST_F(Flat, CountsWhileRecordingIsStoppedAreExcluded) {
  uint64_t &Calls = countersOf('A')[-1];
  Calls += 5;
  locked([&] { Recorder.pause(P); });
  Calls += 100;
  locked([&] { Recorder.unpause(P); });
  Calls += 2;
  const auto *Record =
      records<format::CountersRecord>(format::Tag::Counters).at(0);
  const auto *Excluded = reinterpret_cast<const uint64_t *>(Record + 1);
  EXPECT_EQ(Calls - Excluded[code('A').CounterCount - 1], 7U);
}

TEST_F(Flat, AFrequentTargetIsLeftToTheProbes) {
  constexpr uintptr_t Address = 0x4010;
  uint64_t *Counters = countersOf('A');
  abi::Event Missed = {0, abi::EventKind::NewTarget, 0, 0, {}, 0};
  Missed.FirstCounter = 1;
  for (uint64_t I = 0; I < CallsToWinSlot; ++I) {
    EXPECT_EQ(targetsIn(Counters, 1)->Address, 0U);
    Recorder.countTarget(*Self, {code('A'), Missed, 0, 0}, Counters, Address);
  }
  EXPECT_EQ(targetsIn(Counters, 1)->Address, Address);
  EXPECT_EQ(records<format::TargetRecord>(format::Tag::Target).at(0)->Calls,
            CallsToWinSlot);
}

TEST_F(Flat, FunctionsThatEndedInAJumpAreFoundByTheirSites) {
  layout('A', {'B'});
  layout('B', {'C', abi::SiteMayJump});
  layout('C', {'D', abi::SiteMayJump});
  layout('D', {'?'});
  for (char Name : {'B', 'C', 'D'})
    code(Name);
  EXPECT_EQ(missingBetween('A', &code('B')), "");
  EXPECT_EQ(missingBetween('A', &code('D')), "BC");
  EXPECT_EQ(missingBetween('D', nullptr), "");
  // D keeps its frame while it calls the library.
  EXPECT_EQ(missingBetween('A', nullptr), "!");
}

TEST_F(Flat, AnAddressBelongsToTheLastLabelBeforeIt) {
  TestLayout &Own = layout('A');
  uintptr_t Start = addressOf(&Own) + 0x10000;
  Module Home = {};
  Home.IsAttached = true;
  Home.End = UINTPTR_MAX;
  const std::pair<uintptr_t, uint32_t> Places[] = {
      {0, 99},
      {4, abi::PlaceOfProbes},
      {2000, TestLayout::FirstLine},
      {2000, abi::placeOfSite(0)}};
  for (unsigned I = 0; I < 4; ++I)
    Own.Labels[I] = {static_cast<abi::Relative>(Start + Places[I].first -
                                                addressOf(&Own.Labels[I])),
                     static_cast<uint32_t>(Own.Header.Hash + Places[I].second)};
  Code &Running = code('A');
  locked([&] { P.Labels.note(P, Running, Own.Header, Home); });
  auto PlaceAt = [&](uintptr_t Offset) {
    return locked(
        [&] { return P.Labels.find(P, Start + Offset, Start).Place; });
  };
  // The first is no label of this layout's.
  EXPECT_EQ(PlaceAt(3), NoPlace);
  EXPECT_EQ(PlaceAt(1999), abi::PlaceOfProbes);
  EXPECT_EQ(PlaceAt(2000), abi::placeOfSite(0));
  Home.IsAttached = false;
  EXPECT_EQ(PlaceAt(2000), NoPlace);
}

} // namespace
} // namespace ppprofiler::rt
