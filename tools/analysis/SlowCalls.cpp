#include "analysis/SlowCalls.h"

#include "estimate/TraceTree.h"
#include <algorithm>
#include <deque>
#include <functional>
#include <numeric>

using namespace llvm;

namespace ppprofiler {
namespace {

/// Passes on the outermost calls of the subject, and all inside them.
class SubjectCalls final : public TraceVisitor {
public:
  using Handler = std::function<void(const TracedCall &, uint64_t Ordinal,
                                     uint64_t EndNs, bool HasExit)>;

  /// With OnlyOrdinal, the other calls are not passed on.
  SubjectCalls(const View &Shown, TraceVisitor &Next, uint64_t OnlyOrdinal,
               Handler OnEnd = nullptr)
      : Shown(Shown), Next(Next), OnlyOrdinal(OnlyOrdinal),
        OnEnd(std::move(OnEnd)) {}

  void enter(const TracedCall &Call) override {
    if (!Depth) {
      FocusDepth += Shown.isFocus(Call.Callee);
      if (!Shown.isSubject(Call.Callee) || (Shown.hasFocus() && !FocusDepth))
        return;
      ++Ordinal;
    }
    ++Depth;
    if (isPassedOn())
      Next.enter(Call);
  }

  void leave(const TracedCall &Call, uint64_t Ns, bool HasExit) override {
    if (Depth) {
      --Depth;
      if (isPassedOn())
        Next.leave(Call, Ns, HasExit);
      if (!Depth && OnEnd)
        OnEnd(Call, Ordinal, Ns, HasExit);
    }
    if (!Depth)
      FocusDepth -= Shown.isFocus(Call.Callee);
  }

private:
  bool isPassedOn() const { return !OnlyOrdinal || OnlyOrdinal == Ordinal; }

  const View &Shown;
  TraceVisitor &Next;
  uint64_t OnlyOrdinal;
  Handler OnEnd;
  uint64_t Ordinal = 0;
  size_t Depth = 0;
  size_t FocusDepth = 0;
};

/// Watches one thread for what it did during one slow call.
class Witness final : public TraceVisitor {
public:
  Witness(const View &Shown, SlowCall &Slow, size_t Thread, uint64_t ShiftNs)
      : Shown(Shown), Slow(Slow), ShiftNs(ShiftNs),
        FromNs(Slow.StartNs - ShiftNs), ToNs(FromNs + Slow.DurationNs),
        Own(Shown, Tree, Slow.Ordinal), During(Tree, FromNs, ToNs),
        Next(Thread == Slow.Thread ? static_cast<TraceVisitor &>(Own)
                                   : During) {
    Seen.Thread = Thread;
  }

  void enter(const TracedCall &Call) override { Next.enter(Call); }

  void leave(const TracedCall &Call, uint64_t Ns, bool HasExit) override {
    Next.leave(Call, Ns, HasExit);
    if (!HasExit || Ns <= FromNs || Ns > ToNs + Slow.wakingNs() ||
        Shown.rowOf(Call.Callee) == NoLabel)
      return;
    // Calls end from the inside out. A lock is held by the outer ones, unless
    // they began long before.
    uint64_t OverlapNs =
        lessOrZero(std::min(Ns, ToNs),
                   std::max(Call.SeenNs, FromNs) + lessOrZero(Ns, ToNs));
    if (OverlapNs > Seen.SuspectOverlapNs * 2 ||
        (OverlapNs >= Seen.SuspectOverlapNs &&
         Ns - Call.SeenNs < Slow.DurationNs * 2)) {
      Seen.Suspect = Shown.rowOf(Call.Callee);
      Seen.SuspectOverlapNs = OverlapNs;
      Seen.SuspectEndNs = Ns + ShiftNs;
    }
  }

  void report(const View &OfSlowThread, const View &OfOthers) {
    Seen.Tree = (Seen.Thread == Slow.Thread ? OfSlowThread : OfOthers)
                    .reshape(Tree.take());
    if (Seen.Thread == Slow.Thread)
      Slow.Breakdown = std::move(Seen.Tree);
    else if (Seen.Tree.sum(Metric::Time))
      Slow.Others.push_back(std::move(Seen));
  }

private:
  const View &Shown;
  SlowCall &Slow;
  uint64_t ShiftNs;
  uint64_t FromNs;
  uint64_t ToNs;
  TraceTree Tree;
  SubjectCalls Own;
  TraceWindow During;
  TraceVisitor &Next;
  Meanwhile Seen{};
};

struct Witnesses final : TraceVisitor {
  void enter(const TracedCall &Call) override {
    for (Witness &One : All)
      One.enter(Call);
  }
  void leave(const TracedCall &Call, uint64_t Ns, bool HasExit) override {
    for (Witness &One : All)
      One.leave(Call, Ns, HasExit);
  }

  std::deque<Witness> All;
};

} // namespace

/// The index, among sorted values, of the least that so many percent reach.
static uint64_t rankOf(uint64_t Percent, uint64_t Count) {
  assert(Count && Percent && Percent <= 100 && "no value has that rank");
  return (Count * Percent + 99) / 100 - 1;
}

static Distribution spreadOf(std::vector<uint64_t> &Durations) {
  if (Durations.empty())
    return {};
  auto Percentile = [&](uint64_t Percent) {
    uint64_t *Nth = &Durations[rankOf(Percent, Durations.size())];
    std::nth_element(Durations.data(), Nth,
                     Durations.data() + Durations.size());
    return *Nth;
  };
  return {Durations.size(), Percentile(50), Percentile(99), Percentile(100)};
}

static void explain(const Timeline &Source,
                    const Timeline::TracedProcess &Traced, const View &Shown,
                    MutableArrayRef<SlowCall> Slowest) {
  View OfUser = Shown.withoutLibrary();
  View OfSlowThread = Shown.withoutFocus();
  View OfOthers = OfUser.withoutFocus();
  for (size_t Own = 0; Own < Traced.Events.threads(); ++Own) {
    Witnesses Watching;
    for (SlowCall &Slow : Slowest)
      if (Source.Totals.Threads[Slow.Thread].Owner == Traced.Owner)
        Watching.All.emplace_back(OfUser, Slow, Traced.FirstThread + Own,
                                  Source.shiftNs(Traced));
    if (Watching.All.empty())
      return;
    Traced.replay(Own, Watching);
    for (Witness &One : Watching.All)
      One.report(OfSlowThread, OfOthers);
  }
}

SlowCalls findSlowCalls(const Timeline &Source, const View &Shown,
                        size_t Count) {
  SlowCalls Result;
  std::vector<SlowCall> &Slowest = Result.Slowest;
  std::vector<uint64_t> Durations;
  TraceTree AllCalls;
  for (const Timeline::TracedProcess &Traced : Source.Traces) {
    uint64_t ShiftNs = Source.shiftNs(Traced);
    for (size_t Own = 0; Own < Traced.Events.threads(); ++Own) {
      size_t Thread = Traced.FirstThread + Own;
      if (!binary_search(Shown.threads(), Thread))
        continue;
      auto OnEnd = [&](const TracedCall &Call, uint64_t Ordinal, uint64_t EndNs,
                       bool HasExit) {
        uint64_t StartNs = std::max(Call.EnteredNs, Traced.Events.startNs());
        assert(StartNs <= EndNs && "a call ends after it begins");
        uint64_t Ns = EndNs - StartNs;
        Durations.push_back(Ns);
        if (Slowest.size() == Count &&
            (!Count || Ns <= Slowest.back().DurationNs))
          return;
        auto Place = partition_point(Slowest, [&](const SlowCall &Slow) {
          return Slow.DurationNs >= Ns;
        });
        Slowest.insert(Place, {Thread,
                               Ordinal,
                               StartNs + ShiftNs,
                               Ns,
                               Call.HasEntry,
                               HasExit,
                               {},
                               {}});
        if (Slowest.size() > Count)
          Slowest.pop_back();
      };
      SubjectCalls Calls(Shown, AllCalls, 0, OnEnd);
      Traced.replay(Own, Calls);
    }
  }
  Result.Spread = spreadOf(Durations);
  Result.AllCalls = Shown.withoutFocus().reshape(AllCalls.take());

  for (const Timeline::TracedProcess &Traced : Source.Traces)
    explain(Source, Traced, Shown, Slowest);
  for (SlowCall &Slow : Slowest)
    std::sort(Slow.Others.begin(), Slow.Others.end(),
              [](const Meanwhile &A, const Meanwhile &B) {
                return std::pair(B.SuspectOverlapNs, A.Thread) <
                       std::pair(A.SuspectOverlapNs, B.Thread);
              });
  return Result;
}

Distribution timedCalls(const View &Shown) {
  const Profile &Source = Shown.profile();
  Distribution Spread;
  std::vector<uint64_t> Buckets(format::DurationBuckets);
  for (Label Index = 0; Index < Source.Functions.size(); ++Index)
    if (Shown.isSubject(Index))
      for (auto [Sum, Calls] : zip(Buckets, Source.Functions[Index].Durations))
        Sum += Calls;
  for (const Thread &Running : Source.Threads)
    for (const CallNode &Node : drop_begin(Running.Tree.Nodes))
      if (Shown.isSubject(Node.Callee))
        Spread.MaximumNs = std::max(Spread.MaximumNs, Node.LongestNs);

  std::partial_sum(Buckets.begin(), Buckets.end(), Buckets.begin());
  Spread.Calls = Buckets.back();
  auto Percentile = [&](uint64_t Percent) {
    auto Bucket = static_cast<unsigned>(
        upper_bound(Buckets, rankOf(Percent, Spread.Calls)) - Buckets.begin());
    uint64_t MiddleNs =
        (format::bucketStartNs(Bucket) + format::bucketStartNs(Bucket + 1)) / 2;
    return std::min(MiddleNs, Spread.MaximumNs);
  };
  if (Spread.Calls) {
    Spread.MedianNs = Percentile(50);
    Spread.P99Ns = Percentile(99);
  }
  return Spread;
}

} // namespace ppprofiler
