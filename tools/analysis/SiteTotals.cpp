#include "analysis/SiteTotals.h"

#include "support/Text.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace ppprofiler {

std::string SourceLine::text() const {
  std::string Text = baseName(File).str();
  return Text.empty() || !Number ? Text : Text + ":" + std::to_string(Number);
}

uint64_t SiteTotals::figureOf(Metric Which) const {
  switch (Which) {
  case Metric::Time:
    return Figures.Ns;
  case Metric::Work:
    return Figures.Work;
  case Metric::Iterations:
    return Place->Kind == SiteKind::Loop ? Figures.Count : 0;
  case Metric::LibraryCalls:
    return Place->Kind == SiteKind::LibraryCall ? Figures.Count : 0;
  case Metric::Allocations:
    return Place->allocates() ? Figures.Count : 0;
  case Metric::Allocated:
    return Place->allocates() ? Figures.Bytes : 0;
  default:
    return 0;
  }
}

SiteTotals locate(const View &Shown, const CallTree &Tree,
                  const SiteCount &Own) {
  assert(Own.Node != RootNode &&
         Tree.Nodes[Own.Node].Callee < Shown.rows().size() &&
         "the tree is labelled with the rows of the view");
  ArrayRef<Site> Sites = Shown.profile().Sites;
  Label Holder = Tree.Nodes[Own.Node].Callee;
  const Site &InHolder = Sites[Own.Through == NoSite ? Own.Site : Own.Through];
  return {Holder, &Sites[Own.Site],
          InHolder.Line && Shown.rowOf(InHolder.Owner) == Holder
              ? SourceLine{InHolder.File, InHolder.Line}
              : firstLineOf(Shown.rows()[Holder]),
          Own.Figures};
}

std::vector<SiteTotals> totalsBySite(const View &Shown, const CallTree &Tree) {
  std::vector<SiteTotals> Sums;
  DenseMap<std::tuple<Label, SiteId, SiteId>, size_t> Index;
  for (const SiteCount &Own : Tree.Sites) {
    auto [Slot, IsNew] = Index.try_emplace(
        {Tree.Nodes[Own.Node].Callee, Own.Site, Own.Through}, Sums.size());
    if (IsNew)
      Sums.push_back(locate(Shown, Tree, Own));
    else
      Sums[Slot->second].Figures += Own.Figures;
  }
  sort(Sums, [](const SiteTotals &A, const SiteTotals &B) {
    return std::tie(A.Holder, A.At, A.Place) <
           std::tie(B.Holder, B.At, B.Place);
  });
  return Sums;
}

ArrayRef<SiteTotals> sitesOf(ArrayRef<SiteTotals> All, Label Row) {
  const SiteTotals *First = partition_point(
      All, [&](const SiteTotals &Own) { return Own.Holder < Row; });
  return ArrayRef(First, All.end()).take_while([&](const SiteTotals &Own) {
    return Own.Holder == Row;
  });
}

static std::string foldedName(const View &Shown, Label Folded) {
  return plainName(NameParts(Shown.profile().Functions[Folded]));
}

std::string foldedOwnerName(const View &Shown, const Site &Place) {
  return Shown.rowOf(Place.Owner) == NoLabel ? foldedName(Shown, Place.Owner)
                                             : "";
}

std::string siteName(const View &Shown, const Site &Place) {
  if (Place.Kind == SiteKind::LibraryCall)
    return libraryName(Place.Symbol, Shown.hasShortNames());
  if (Place.Kind == SiteKind::Loop)
    return Shown.rowOf(Place.Owner) == NoLabel
               ? "loop in " + foldedName(Shown, Place.Owner)
               : "loop";
  Label Callee = Shown.rowOf(Place.Callee);
  return Callee == NoLabel ? foldedName(Shown, Place.Callee)
                           : Shown.rows()[Callee].Name;
}

AbsentMetrics::AbsentMetrics(const Profile &Source) {
  for (const Process &Subject : Source.Processes)
    for (Label Own : Subject.FunctionsWithoutCounts)
      WithoutCounts.insert(&Source.Functions[Own]);
}

} // namespace ppprofiler
