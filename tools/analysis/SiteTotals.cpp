#include "analysis/SiteTotals.h"

#include "llvm/ADT/STLExtras.h"
#include <tuple>

using namespace llvm;

namespace ppprofiler {

std::vector<SiteTotals> totalsBySite(const View &Shown, const CallTree &Tree) {
  std::vector<SiteTotals> Sums;
  DenseMap<std::pair<Label, SiteId>, size_t> Index;
  for (const SiteCount &Own : Tree.Sites) {
    Label Holder = Tree.Nodes[Own.Node].Callee;
    auto [Slot, IsNew] = Index.try_emplace({Holder, Own.Site}, Sums.size());
    if (IsNew)
      Sums.push_back({Holder, &Shown.profile().Sites[Own.Site], {}});
    Sums[Slot->second].Figures += Own.Figures;
  }
  auto KeyOf = [](const SiteTotals &Own) {
    return std::tie(Own.Holder, Own.Place->File, Own.Place->Line, Own.Place);
  };
  sort(Sums, [&](const SiteTotals &A, const SiteTotals &B) {
    return KeyOf(A) < KeyOf(B);
  });
  return Sums;
}

AbsentMetrics::AbsentMetrics(const Profile &Source) {
  for (const Process &Subject : Source.Processes)
    for (Label Own : Subject.FunctionsWithoutCounts)
      WithoutCounts.insert(&Source.Functions[Own]);
}

} // namespace ppprofiler
