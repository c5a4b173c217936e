#include "analysis/HeapGrowth.h"

#include "model/History.h"
#include "support/Ranking.h"
#include <map>

using namespace llvm;

namespace ppprofiler {

static constexpr size_t LeastLooks = 6;

static bool keepsGrowing(ArrayRef<uint64_t> Bytes) {
  assert(Bytes.size() >= LeastLooks);
  size_t Third = Bytes.size() / 3;
  uint64_t First = *min_element(Bytes.take_front(Third));
  uint64_t Second = *min_element(Bytes.drop_front(Third).drop_back(Third));
  uint64_t Last = *min_element(Bytes.take_back(Third));
  return First < Second && Second < Last && Bytes.front() < Bytes.back();
}

HeapGrowth findHeapGrowth(const View &Shown) {
  const Profile &Source = Shown.profile();
  HeapGrowth Result;
  TreeMerger Merged;
  std::vector<std::tuple<size_t, View::Heir, const HeldBytes *>> All;
  for (size_t Index : Shown.threads()) {
    const Thread &Running = Source.Threads[Index];
    ArrayRef<uint64_t> LooksNs = Source.Processes[Running.Owner].HeapLooksNs;
    if (!Running.History || LooksNs.size() < LeastLooks)
      continue;
    Result.WatchedNs =
        std::max(Result.WatchedNs, LooksNs.back() - LooksNs.front());
    std::vector<View::Heir> Heirs;
    Shown.addTo(Merged, Running.Tree, &Heirs);
    for (const HeldBytes &Own : Running.History->HeapOwners)
      if (Heirs[Own.Node].Node != RootNode)
        All.emplace_back(Running.Owner, Heirs[Own.Node], &Own);
  }
  Result.Paths = Merged.take();

  // A leak may be spread over threads, none of which grows for long.
  std::map<std::tuple<NodeId, SourceLine, size_t>, std::vector<uint64_t>> Sums;
  for (auto [Process, Where, Own] : All) {
    SourceLine At =
        Own->Site == NoSite
            ? firstLineOf(Shown.rows()[Result.Paths.Nodes[Where.Node].Callee])
            : locate(Shown, Result.Paths,
                     SiteCount{Where.Node, Own->Site, {}, Where.Through})
                  .At;
    std::vector<uint64_t> &Sum = Sums[{Where.Node, At, Process}];
    Sum.resize(Own->Bytes.size());
    for (auto [Whole, Part] : zip_equal(Sum, Own->Bytes))
      Whole += Part;
  }
  std::map<std::pair<NodeId, SourceLine>, HeapGrowth::Owner> Growing;
  for (const auto &[Key, Bytes] : Sums) {
    if (!keepsGrowing(Bytes))
      continue;
    auto [Node, At, Process] = Key;
    auto &Sum = Growing.try_emplace({Node, At}, HeapGrowth::Owner{Node, At})
                    .first->second;
    Sum.FirstBytes += Bytes.front();
    Sum.LastBytes += Bytes.back();
  }
  append_range(Result.Growing, make_second_range(Growing));
  rankBy(Result.Growing, [](const HeapGrowth::Owner &Own) {
    return Own.LastBytes - Own.FirstBytes;
  });
  return Result;
}

std::vector<std::pair<uint64_t, uint64_t>> heapSizes(const Profile &Source) {
  std::vector<std::tuple<uint64_t, uint32_t, uint64_t>> Changes;
  for (const Thread &Running : Source.Threads) {
    if (!Running.History || Running.History->HeapSizes.empty())
      continue;
    const Process &Owner = Source.Processes[Running.Owner];
    uint64_t ShiftNs = Source.shiftNs(Owner);
    for (auto [Ns, Bytes] : Running.History->HeapSizes)
      Changes.emplace_back(Ns + ShiftNs, Owner.Pid, Bytes);
    // A process that has ended holds nothing while others go on.
    if (!Owner.isSnapshot() && Source.Processes.size() > 1 && !Owner.IsInterval)
      Changes.emplace_back(Owner.Start.ClockNs + Owner.WallNs + ShiftNs + 1,
                           Owner.Pid, 0);
  }
  sort(Changes);
  std::vector<std::pair<uint64_t, uint64_t>> Sizes;
  std::map<uint32_t, uint64_t> ByPid;
  uint64_t Sum = 0;
  for (auto [Ns, Pid, Bytes] : Changes) {
    Sum += Bytes - std::exchange(ByPid[Pid], Bytes);
    Sizes.emplace_back(Ns, Sum);
  }
  while (!Sizes.empty() && !Sizes.back().second && Source.Processes.size() > 1)
    Sizes.pop_back();
  return Sizes;
}

} // namespace ppprofiler
