#include "analysis/LockTotals.h"

#include "support/Ranking.h"

using namespace llvm;

namespace ppprofiler {

static CallingLine lineOf(const View &Shown, const CallChain &Chain) {
  for (auto [Function, Call] : Chain) {
    Label Own = Shown.rowOf(Function);
    if (Own == NoLabel)
      continue;
    if (Call == NoSite)
      return {Own, firstLineOf(Shown.rows()[Own])};
    const Site &Place = Shown.profile().Sites[Call];
    return {Own, {Place.File, Place.Line}};
  }
  return {};
}

static StringRef kindOf(StringRef Symbol) {
  if (Symbol.contains("cond") || Symbol.starts_with("cnd_"))
    return "condition";
  if (Symbol.ends_with("rdlock"))
    return "read lock";
  return Symbol.ends_with("wrlock") ? "write lock" : "mutex";
}

static void add(WaitTotals &Sum, const LockWait &More) {
  Sum.Waits += More.Waits;
  Sum.Ns += More.Ns;
  Sum.LongestNs = std::max(Sum.LongestNs, More.LongestNs);
}

std::vector<LockTotals> totalsByLock(const View &Shown) {
  const Profile &Source = Shown.profile();
  std::vector<bool> IsShown(Source.Threads.size());
  for (ArrayRef<size_t> Some : {Shown.threads(), Shown.waitingThreads()})
    for (size_t Index : Some)
      IsShown[Index] = true;

  struct Sums {
    WaitTotals All;
    std::map<CallingLine, WaitTotals> ByHolder;
  };
  std::map<std::pair<CallingLine, StringRef>, Sums> ByWaiter;
  for (auto [Index, Subject] : enumerate(Source.Processes)) {
    size_t FirstThread = partition_point(Source.Threads,
                                         [Own = Index](const Thread &Running) {
                                           return Running.Owner < Own;
                                         }) -
                         Source.Threads.begin();
    for (const LockWait &Wait : Subject.LockWaits) {
      if (!IsShown[FirstThread + Wait.Thread] ||
          (Shown.hasFocus() && none_of(Wait.Waiter, [&](auto Step) {
             return Shown.isFocus(Step.first);
           })))
        continue;
      Sums &Own =
          ByWaiter[{lineOf(Shown, Wait.Waiter),
                    kindOf(Source.Sites[Wait.Waiter.front().second].Symbol)}];
      add(Own.All, Wait);
      add(Own.ByHolder[lineOf(Shown, Wait.Holder)], Wait);
    }
  }

  std::vector<LockTotals> Result;
  for (const auto &[Where, Own] : ByWaiter) {
    Result.push_back({Where.first,
                      Where.second,
                      Own.All,
                      {Own.ByHolder.begin(), Own.ByHolder.end()}});
    rankBy(Result.back().Holders,
           [](const auto &Holder) { return Holder.second.Ns; });
  }
  rankBy(Result, [](const LockTotals &Own) { return Own.All.Ns; });
  return Result;
}

} // namespace ppprofiler
