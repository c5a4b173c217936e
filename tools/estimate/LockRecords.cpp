#include "estimate/LockRecords.h"

using namespace llvm;

namespace ppprofiler {

/// Enough to get out of any library's wrappers.
static constexpr size_t LongestChain = 16;

void readLockRecords(const ProcessInput &In, const BlockTable &Blocks,
                     const NodePlaces &Places) {
  if (In.Records.LockWaits.empty())
    return;
  // By thread, node and callee, the site with most of those calls.
  DenseMap<std::tuple<uint32_t, NodeId, Label>, const SiteCount *> Busiest;
  for (auto [Index, Running] : enumerate(In.Threads)) {
    for (const SiteCount &Own : Running.Tree.Sites) {
      const Site &Place = In.Sites[Own.Site];
      if (Place.Kind != SiteKind::Call)
        continue;
      const SiteCount *&Known = Busiest[{Index, Own.Node, Place.Callee}];
      if (!Known || Known->Figures.Count < Own.Figures.Count)
        Known = &Own;
    }
  }

  auto ChainOf = [&](const format::CallPlace &Call) {
    CallChain Chain;
    const NodePlace *Inner = Places.find(Call.Node);
    const CodeLayout *Layout = Blocks.findLayout(Call.Layout);
    if (!Inner || !Layout || Call.Site >= Layout->Details.Calls.size())
      return Chain;
    Label Callee = Places.at(*Inner).Callee;
    Chain.emplace_back(Callee, In.Sites.add(librarySite(
                                   Layout->Details.Calls[Call.Site], Callee)));
    for (NodePlace Outer = {Inner->Thread, Places.at(*Inner).Parent};
         Outer.Node != RootNode && Chain.size() < LongestChain;
         Outer.Node = Places.at(Outer).Parent) {
      const SiteCount *Own =
          Busiest.lookup({Outer.Thread, Outer.Node, Chain.back().first});
      Chain.emplace_back(Places.at(Outer).Callee, Own ? Own->Site : NoSite);
    }
    return Chain;
  };

  for (const format::LockWaitRecord *Record : In.Records.LockWaits) {
    CallChain Waiter = ChainOf(Record->Waiter);
    if (Waiter.empty())
      ++In.Owner.OrphanRecords;
    else if (Record->Waits)
      In.Owner.LockWaits.push_back({Places.find(Record->Waiter.Node)->Thread,
                                    std::move(Waiter), ChainOf(Record->Holder),
                                    Record->Waits, Record->WaitNs,
                                    Record->LongestNs});
  }
}

} // namespace ppprofiler
