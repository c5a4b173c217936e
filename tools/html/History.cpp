#include "html/History.h"

#include "analysis/HeapGrowth.h"
#include "model/History.h"
#include "llvm/ADT/MapVector.h"

using namespace llvm;

namespace ppprofiler {

using Packing = PageData::Packing;

/// Finer times would only make the page larger.
static uint64_t microseconds(uint64_t Ns) { return (Ns + 500) / 1000; }

/// Takes the long waits out of the stretches, as pieces of their own. Within
/// each piece, nothing more is known of when the thread ran.
static std::vector<Stretch> piecesOf(const ThreadHistory &History) {
  std::vector<TimeSpan> Waits;
  for (const Glimpse &Seen : History.Glimpses)
    if (Seen.IsWhole && Seen.IsWait)
      Waits.push_back({lessOrZero(Seen.EndNs, Seen.Ns), Seen.EndNs});
  std::vector<Stretch> Pieces;
  ArrayRef<TimeSpan> Later = Waits;
  for (const Stretch &Whole : History.Stretches) {
    Later = Later.drop_while(
        [&](TimeSpan Wait) { return Wait.ToNs <= Whole.When.FromNs; });
    ArrayRef<TimeSpan> Inside = Later.take_while(
        [&](TimeSpan Wait) { return Wait.FromNs < Whole.When.ToNs; });
    uint64_t WaitsNs = 0;
    for (TimeSpan Wait : Inside)
      WaitsNs += Whole.When.overlapNs(Wait);
    uint64_t NextNs = Whole.When.FromNs;
    auto AddUntil = [&](uint64_t ToNs, bool IsWait) {
      TimeSpan When = {NextNs, std::min(ToNs, Whole.When.ToNs)};
      if (!When.ns())
        return;
      auto Part = [&](uint64_t Ns) {
        return shareOf(Ns, When.ns(), lessOrZero(Whole.When.ns(), WaitsNs));
      };
      Pieces.push_back({When, {0, When.ns(), 0}});
      if (!IsWait)
        Pieces.back().Clocks = {
            Part(Whole.Clocks.RanNs),
            Part(lessOrZero(Whole.Clocks.BlockedNs, WaitsNs)),
            Part(Whole.Clocks.RunnableNs)};
      NextNs = When.ToNs;
    };
    for (TimeSpan Wait : Inside) {
      AddUntil(Wait.FromNs, /*IsWait=*/false);
      AddUntil(Wait.ToNs, /*IsWait=*/true);
    }
    AddUntil(Whole.When.ToNs, /*IsWait=*/false);
  }
  return Pieces;
}

namespace {

class HistoryWriter {
public:
  HistoryWriter(PageData &Data, const View &Shown)
      : Data(Data), Shown(Shown), Source(Shown.profile()) {}

  void writeThread(const Thread &Running, size_t Series);
  void writePlaces(const LineNumbers &Lines);
  void writeHeap();

private:
  PageData &Data;
  const View &Shown;
  const Profile &Source;
  TreeMerger Paths;
  /// A node of Paths, a spot in it and its Through, and their number.
  MapVector<std::tuple<NodeId, SiteId, SiteId>, size_t> Places;
};

} // namespace

void HistoryWriter::writeThread(const Thread &Running, size_t Series) {
  uint64_t ShiftNs = Source.shiftNs(Source.Processes[Running.Owner]);
  auto Moment = [&](uint64_t Ns) { return microseconds(Ns + ShiftNs); };
  Data.Json.attribute("series", Series);

  std::vector<Stretch> Pieces = piecesOf(*Running.History);
  auto OfPieces = [&](StringRef Key, auto Read, Packing How) {
    Data.list(
        Key, Pieces.size(), [&](size_t At) { return Read(Pieces[At]); }, How);
  };
  OfPieces(
      "starts", [&](const Stretch &Own) { return Moment(Own.When.FromNs); },
      Packing::Differences);
  OfPieces(
      "ends", [&](const Stretch &Own) { return Moment(Own.When.ToNs); },
      Packing::Differences);
  for (auto [Key, Field] : {std::pair("ran", &format::ThreadClocks::RanNs),
                            {"blocked", &format::ThreadClocks::BlockedNs},
                            {"runnable", &format::ThreadClocks::RunnableNs}})
    OfPieces(
        Key,
        [Field = Field](const Stretch &Own) {
          return microseconds(Own.Clocks.*Field);
        },
        Packing::Values);

  std::vector<View::Heir> Heirs;
  Shown.addTo(Paths, Running.Tree, &Heirs);
  ArrayRef<Glimpse> Seen = Running.History->Glimpses;
  Data.list(
      "moments", Seen.size(), [&](size_t At) { return Moment(Seen[At].EndNs); },
      Packing::Differences);
  Data.list("weights", Seen.size(),
            [&](size_t At) { return microseconds(Seen[At].Ns); });
  Data.list("kinds", Seen.size(), [&](size_t At) {
    return int{Seen[At].IsWait} + 2 * int{Seen[At].IsWhole};
  });
  Data.list("places", Seen.size(), [&](size_t At) {
    View::Heir Where = Heirs[Seen[At].Node];
    return Places
        .try_emplace({Where.Node, Seen[At].Site, Where.Through}, Places.size())
        .first->second;
  });
}

void HistoryWriter::writePlaces(const LineNumbers &Lines) {
  CallTree Tree = Paths.take();
  Data.list("parents", Tree.size(),
            [&](size_t At) { return Tree.Nodes[At].Parent; });
  Data.list("functions", Tree.size(),
            [&](size_t At) { return At ? Tree.Nodes[At].Callee : 0; });
  std::vector<std::array<size_t, 3>> All;
  for (auto [Node, Site, Through] : make_first_range(Places)) {
    std::array<size_t, 2> Entries{};
    if (Node != RootNode && Site != NoSite)
      Entries = Lines(locate(Shown, Tree, SiteCount{Node, Site, {}, Through}));
    All.push_back({Node, Entries[0], Entries[1]});
  }
  static constexpr StringRef Keys[] = {"nodes", "spots", "calls"};
  for (auto [Column, Key] : enumerate(Keys))
    Data.list(Key, All.size(),
              [&, Column = Column](size_t At) { return All[At][Column]; });
}

void HistoryWriter::writeHeap() {
  std::vector<std::pair<uint64_t, uint64_t>> Sizes = heapSizes(Source);
  Data.list(
      "heapMoments", Sizes.size(),
      [&](size_t At) { return microseconds(Sizes[At].first); },
      Packing::Differences);
  Data.list(
      "heapBytes", Sizes.size(), [&](size_t At) { return Sizes[At].second; },
      Packing::Differences);
}

void writeHistory(PageData &Data, const View &Shown, ArrayRef<Series> All,
                  const LineNumbers &Lines) {
  const Profile &Source = Shown.profile();
  // It begins where no process lacks a part of it.
  std::optional<TimeSpan> Kept;
  uint64_t WholeSinceNs = 0;
  for (const Process &Own : Source.Processes) {
    if (!Own.HistorySinceNs)
      return;
    uint64_t ShiftNs = Source.shiftNs(Own);
    TimeSpan Life = {Own.Start.ClockNs + ShiftNs,
                     Own.Start.ClockNs + Own.WallNs + ShiftNs};
    Kept = {std::min(Kept.value_or(Life).FromNs, Life.FromNs),
            std::max(Kept.value_or(Life).ToNs, Life.ToNs)};
    if (*Own.HistorySinceNs > Own.Start.ClockNs)
      WholeSinceNs = std::max(WholeSinceNs, *Own.HistorySinceNs + ShiftNs);
  }
  if (!Kept || !Kept->ns())
    return;

  HistoryWriter Writer(Data, Shown);
  json::OStream &Json = Data.Json;
  Json.attributeObject("history", [&] {
    Json.attribute("fromNs", std::max(Kept->FromNs, WholeSinceNs));
    Json.attribute("toNs", Kept->ToNs);
    Json.attributeArray("threads", [&] {
      for (size_t Index = 0; Index < All.size(); ++Index)
        for (size_t Own : All[Index].Threads)
          if (Source.Threads[Own].History)
            Json.object(
                [&] { Writer.writeThread(Source.Threads[Own], Index); });
    });
    Writer.writePlaces(Lines);
    Writer.writeHeap();
  });
}

} // namespace ppprofiler
