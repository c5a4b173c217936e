#include "analysis/SpotTotals.h"

#include "support/Ranking.h"
#include "support/Text.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include <map>

using namespace llvm;

namespace ppprofiler {

SpotTotals locate(const View &Shown, const CallTree &Tree,
                  const SpotTime &Own) {
  SiteTotals Where =
      locate(Shown, Tree, SiteCount{Own.Node, Own.Site, {}, Own.Through});
  return {Where.Holder, Where.Place, Where.At, Own.Figures};
}

std::vector<SpotTotals> totalsBySpot(const View &Shown, const CallTree &Tree) {
  std::map<std::tuple<Label, SourceLine, SiteId>, SpotTotals> Sums;
  for (const SpotTime &Own : Tree.Spots) {
    SpotTotals One = locate(Shown, Tree, Own);
    if (auto [Known, IsNew] =
            Sums.try_emplace({One.Holder, One.At, Own.Site}, One);
        !IsNew)
      Known->second.Figures += One.Figures;
  }
  auto Ordered = make_second_range(Sums);
  return {Ordered.begin(), Ordered.end()};
}

ArrayRef<SpotTotals> spotsOf(ArrayRef<SpotTotals> All, Label Row) {
  const SpotTotals *First = partition_point(
      All, [&](const SpotTotals &Own) { return Own.Holder < Row; });
  return ArrayRef(First, All.end()).take_while([&](const SpotTotals &Own) {
    return Own.Holder == Row;
  });
}

std::vector<SpotTotals> byLibraryFunction(ArrayRef<SpotTotals> Spots,
                                          Metric Which) {
  auto Figure = [&](const SpotTotals &Own) {
    return Own.Figures.figureOf(Which);
  };
  std::vector<SpotTotals> Parts;
  copy_if(Spots, std::back_inserter(Parts),
          [](const SpotTotals &Own) { return Own.Place->Inside.has_value(); });
  rankBy(Parts, Figure);
  std::vector<SpotTotals> Sums;
  std::map<std::tuple<Label, StringRef, std::string>, size_t> Index;
  for (const SpotTotals &Own : Parts) {
    const LibraryFunction &Inside = *Own.Place->Inside;
    auto [Slot, IsNew] = Index.try_emplace(
        {Own.Holder, Inside.Module, symbolOf(Inside)}, Sums.size());
    if (IsNew)
      Sums.push_back(Own);
    else
      Sums[Slot->second].Figures += Own.Figures;
  }
  rankBy(Sums, Figure);
  return Sums;
}

std::string symbolOf(const LibraryFunction &Inside) {
  if (!Inside.Symbol.empty())
    return Inside.Symbol;
  if (Inside.Module.empty())
    return "(generated code)";
  return baseName(Inside.Module).str() + "+0x" +
         utohexstr(Inside.Address, /*LowerCase=*/true);
}

SmallVector<std::string, 2> libraryNamesOf(const View &Shown,
                                           const Site &Spot) {
  assert(Spot.Kind == SiteKind::Spot && "only a spot lies inside a call");
  SmallVector<std::string, 2> Names;
  if (!Spot.Symbol.empty())
    Names.push_back(libraryName(Spot.Symbol, Shown.hasShortNames()));
  if (!Spot.Inside)
    return Names;
  StringRef Symbol = Spot.Inside->Symbol;
  std::string Plain = libraryName(Symbol, Shown.hasShortNames());
  if (is_contained(Names, Plain))
    return Names;
  // The C symbol of a library's own function keeps its underscores, so that it
  // can be looked up.
  Names.push_back(Symbol.starts_with("_Z") ? Plain : symbolOf(*Spot.Inside));
  return Names;
}

void addLibraryNodes(const View &Shown, CallTree &Tree,
                     std::vector<std::string> &Names) {
  StringMap<Label> Labels;
  for (auto [Index, Name] : enumerate(Names))
    Labels[Name] = Shown.rows().size() + Index;
  DenseMap<std::pair<NodeId, Label>, NodeId> Children;
  auto ChildOf = [&](NodeId Parent, const std::string &Name) {
    auto [Known, IsNew] =
        Labels.try_emplace(Name, Shown.rows().size() + Names.size());
    if (IsNew)
      Names.push_back(Name);
    NodeId &Child = Children[{Parent, Known->second}];
    if (!Child) {
      Child = Tree.add(Parent, Known->second);
      Tree.Nodes[Child].SelfSampled = SpotMetrics;
      Tree.Nodes[Child].TotalSampled = SpotMetrics;
    }
    return Child;
  };
  for (const SpotTime &Own : std::exchange(Tree.Spots, {})) {
    NodeId Node = Own.Node;
    for (const std::string &Name :
         libraryNamesOf(Shown, Shown.profile().Sites[Own.Site]))
      Node = ChildOf(Node, Name);
    if (Node == Own.Node)
      continue;
    Tree.Nodes[Node].Chance += Own.Figures.Chance;
    for (Metric Which : Tree.metrics()) {
      uint64_t Figure =
          std::min(Own.Figures.figureOf(Which), Tree.self(Which, Own.Node));
      Tree.edit(Which, Own.Node) -= Figure;
      Tree.edit(Which, Node) += Figure;
    }
  }
}

} // namespace ppprofiler
