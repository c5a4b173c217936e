#include "html/Tracks.h"

#include "support/Text.h"
#include <algorithm>

using namespace llvm;

namespace ppprofiler {
namespace {

/// Times count from the start of the first process.
struct TrackCall {
  /// Among the entries of all threads, which are replayed one after another.
  uint64_t Ordinal;
  uint64_t StartNs;
  uint64_t DurationNs;
  uint32_t Thread;
  uint32_t Depth;
  Label Callee;
  bool HasEntry;
  bool HasExit;
};

class LongestCalls {
public:
  explicit LongestCalls(size_t Most) : Most(Most) {}

  void add(const TrackCall &Call, uint64_t SeenNs) {
    ++Count;
    FromNs = std::min(FromNs, SeenNs);
    ToNs = std::max(ToNs, Call.StartNs + Call.DurationNs);
    if (Call.DurationNs < LongestDroppedNs)
      return;
    Kept.push_back(Call);
    if (Kept.size() / 2 > Most)
      trim();
  }

  /// In the order of their entries.
  std::vector<TrackCall> take() {
    trim();
    std::sort(Kept.begin(), Kept.end(), [](const auto &A, const auto &B) {
      return A.Ordinal < B.Ordinal;
    });
    return std::move(Kept);
  }

  uint64_t Count = 0;
  uint64_t LongestDroppedNs = 0;
  /// The time that the traces cover.
  uint64_t FromNs = UINT64_MAX;
  uint64_t ToNs = 0;

private:
  void trim() {
    if (Kept.size() <= Most)
      return;
    // A caller ranks before a callee that is as long.
    std::nth_element(Kept.begin(), Kept.begin() + Most, Kept.end(),
                     [](const TrackCall &A, const TrackCall &B) {
                       return std::pair(B.DurationNs, A.Ordinal) <
                              std::pair(A.DurationNs, B.Ordinal);
                     });
    LongestDroppedNs = std::max(LongestDroppedNs, Kept[Most].DurationNs);
    Kept.resize(Most);
  }

  size_t Most;
  std::vector<TrackCall> Kept;
};

/// Passes on the calls that a view shows.
class ShownCalls final : public TraceVisitor {
public:
  ShownCalls(const View &Shown, LongestCalls &Calls)
      : Shown(Shown), Calls(Calls) {}

  void replay(const Timeline &Source, const Timeline::TracedProcess &Traced,
              size_t Own) {
    Thread = Traced.FirstThread + Own;
    ShiftNs = Source.shiftNs(Traced);
    LatestNs = Traced.Events.startNs();
    Traced.replay(Own, *this);
  }

  void enter(const TracedCall &Call) override {
    FocusDepth += Shown.isFocus(Call.Callee);
    if (!isShown(Call))
      return;
    // An entry that the trace lacks must not reach back over calls that it has.
    LatestNs = std::max(LatestNs, Call.EnteredNs);
    Stack.push_back({Entries++, LatestNs + ShiftNs, 0, Thread,
                     uint32_t(Stack.size()), Shown.rowOf(Call.Callee),
                     Call.HasEntry, false});
  }

  void leave(const TracedCall &Call, uint64_t Ns, bool HasExit) override {
    if (isShown(Call)) {
      LatestNs = Ns;
      TrackCall Top = Stack.pop_back_val();
      Top.DurationNs = Ns + ShiftNs - Top.StartNs;
      Top.HasExit = HasExit;
      Calls.add(Top, Call.SeenNs + ShiftNs);
    }
    FocusDepth -= Shown.isFocus(Call.Callee);
  }

private:
  bool isShown(const TracedCall &Call) const {
    return Shown.rowOf(Call.Callee) != NoLabel &&
           (FocusDepth || !Shown.hasFocus());
  }

  const View &Shown;
  LongestCalls &Calls;
  SmallVector<TrackCall, 0> Stack;
  uint64_t Entries = 0;
  size_t FocusDepth = 0;
  uint32_t Thread = 0;
  uint64_t ShiftNs = 0;
  /// On the process's own clock.
  uint64_t LatestNs = 0;
};

} // namespace

static void writeCalls(PageData &Data, ArrayRef<TrackCall> Calls) {
  size_t Size = Calls.size();
  Data.list(
      "starts", Size, [&](size_t At) { return Calls[At].StartNs; },
      PageData::Packing::Differences);
  Data.list("durations", Size, [&](size_t At) { return Calls[At].DurationNs; });
  Data.list("functions", Size, [&](size_t At) { return Calls[At].Callee; });
  Data.list("depths", Size, [&](size_t At) { return Calls[At].Depth; });
  Data.list("cuts", Size, [&](size_t At) {
    return int{!Calls[At].HasEntry} + 2 * int{!Calls[At].HasExit};
  });
}

void writeTracks(PageData &Data, const Timeline &Source, const View &Shown,
                 ArrayRef<Series> All, size_t MostCalls) {
  const Profile &Whole = Source.Totals;
  DenseMap<size_t, size_t> SeriesOfThread;
  for (auto [Index, Own] : enumerate(All))
    for (size_t Thread : Own.Threads)
      SeriesOfThread[Thread] = Index;

  LongestCalls Longest(MostCalls);
  ShownCalls Visitor(Shown, Longest);
  for (const Timeline::TracedProcess &Traced : Source.Traces)
    for (size_t Own = 0; Own < Traced.Events.threads(); ++Own)
      if (SeriesOfThread.contains(Traced.FirstThread + Own))
        Visitor.replay(Source, Traced, Own);
  std::vector<TrackCall> Calls = Longest.take();
  if (Calls.empty())
    return;
  if (Calls.size() < Longest.Count)
    Data.Warnings.push_back(
        "the timeline keeps the longest " + formatCount(Calls.size()) + " of " +
        countOf(Longest.Count, "call") + " (--max-calls); the others took " +
        formatDuration(Longest.LongestDroppedNs) + " or less");
  if (Source.Traces.size() < Whole.Processes.size())
    Data.Warnings.emplace_back(
        "the timeline lacks the processes that were not traced");

  json::OStream &Json = Data.Json;
  Json.attributeObject("timeline", [&] {
    Json.attribute("fromNs", Longest.FromNs);
    Json.attribute("toNs", Longest.ToNs);
    Json.attribute("isWhole", Calls.size() == Longest.Count);
    Json.attributeArray("tracks", [&] {
      for (ArrayRef<TrackCall> Rest = Calls; !Rest.empty();) {
        uint32_t Thread = Rest.front().Thread;
        ArrayRef<TrackCall> Track = Rest.take_while(
            [&](const TrackCall &Call) { return Call.Thread == Thread; });
        Rest = Rest.drop_front(Track.size());
        Json.object([&] {
          Json.attribute("title", printable(Whole.Threads[Thread].title()));
          Json.attribute("series", SeriesOfThread[Thread]);
          writeCalls(Data, Track);
        });
      }
    });
  });
}

} // namespace ppprofiler
