#include "views/SiteTable.h"

#include "support/Ranking.h"
#include "support/Text.h"
#include <map>

using namespace llvm;

namespace ppprofiler {

uint64_t weightOf(const SiteTotals &Own, Metric Which, uint64_t HolderSelf,
                  uint64_t HolderWork) {
  if (Which == Metric::Calls)
    return Own.figureOf(Metric::LibraryCalls);
  if (describe(Which).In != Unit::Nanoseconds || Own.figureOf(Which))
    return Own.figureOf(Which);
  return shareOf(HolderSelf, Own.Figures.Work, HolderWork);
}

/// Wall time, or a part of it.
static bool isTime(Metric Which) {
  return describe(Which).In == Unit::Nanoseconds;
}

uint64_t shownFigureOf(const SiteTotals &Heavy, Metric Which) {
  return isTime(Which) ? Heavy.Figures.Ns : Heavy.figureOf(Which);
}

/// What was seen while a line was in one library call.
static SpotFigures seenIn(const SiteTotals &Call, ArrayRef<SpotTotals> Spots) {
  SpotFigures Sum;
  for (const SpotTotals &Spot : spotsOf(Spots, Call.Holder))
    if (Spot.At.File == Call.At.File && Spot.At.Number == Call.At.Number &&
        Spot.Place->Symbol == Call.Place->Symbol)
      Sum += Spot.Figures;
  return Sum;
}

std::vector<SiteTotals> heaviestSites(const View &Shown,
                                      ArrayRef<SiteTotals> Sites,
                                      ArrayRef<Totals> Figures,
                                      uint64_t Least) {
  std::map<std::tuple<Label, SourceLine, StringRef, Label>, SiteTotals> Sums;
  // Time that was seen in one library call is not there for the other sites.
  DenseMap<Label, SiteFigures> Timed;
  Metric Which = Shown.metric();
  for (const SiteTotals &Own : Sites) {
    const Site &Place = *Own.Place;
    if (Place.Kind == SiteKind::Call)
      continue;
    if (auto [Known, IsNew] = Sums.try_emplace(
            {Own.Holder, Own.At, Place.Symbol,
             Place.Kind == SiteKind::Loop ? Place.Owner : NoLabel},
            Own);
        !IsNew)
      Known->second.Figures += Own.Figures;
  }
  bool IsPartOfTime = isTime(Which) && Which != Metric::Time;
  std::vector<SpotTotals> Spots;
  if (IsPartOfTime)
    Spots = totalsBySpot(Shown, Shown.tree());
  for (SiteTotals &Own : make_second_range(Sums)) {
    if (IsPartOfTime && Own.Figures.Ns)
      Own.Figures.Ns = seenIn(Own, Spots).figureOf(Which);
    if (isTime(Which) && Own.Figures.Ns)
      Timed[Own.Holder] += Own.Figures;
  }
  auto Weight = [&](const SiteTotals &Own) {
    if (uint64_t Figure = shownFigureOf(Own, Which))
      return Figure;
    const Totals &Holder = Figures[Own.Holder];
    SiteFigures Seen = Timed.lookup(Own.Holder);
    if (Which == Metric::Time)
      Seen.Ns = std::max(Seen.Ns, Holder.self(Metric::Wait));
    return weightOf(Own, Which, lessOrZero(Holder.self(Which), Seen.Ns),
                    lessOrZero(Holder.self(Metric::Work), Seen.Work));
  };
  std::vector<SiteTotals> Ranked;
  for (const SiteTotals &Own : make_second_range(Sums))
    if (Weight(Own) >= Least)
      Ranked.push_back(Own);
  rankBy(Ranked, [&](const SiteTotals &One) {
    return std::pair(Weight(One), One.Figures.Work);
  });
  return Ranked;
}

void printSites(Screen &Out, const View &Shown, ArrayRef<SiteTotals> Sites,
                StringRef Heading, SiteNames Names) {
  auto IfAny = [&](uint64_t SiteFigures::*Field, StringRef Title) {
    return any_of(Sites,
                  [&](const SiteTotals &Own) { return Own.Figures.*Field; })
               ? Title
               : "";
  };
  bool HasCounts = Shown.profile().hasCounts();
  Metric Clock = isTime(Shown.metric()) ? Shown.metric() : Metric::Time;
  Table Lines{{IfAny(&SiteFigures::Ns, describe(Clock).Name)},
              {HasCounts ? "work" : "", Table::Extra},
              {HasCounts ? "count" : ""},
              {IfAny(&SiteFigures::Bytes, "bytes")},
              {Heading, Table::Name},
              {"location", Table::Remark}};
  std::vector<SpotTotals> Spots;
  if (any_of(Sites, [](const SiteTotals &Own) { return Own.Figures.Ns; }))
    Spots = totalsBySpot(Shown, Shown.tree());
  for (const SiteTotals &Own : Sites) {
    const std::string &Holder = Shown.rows()[Own.Holder].Name;
    Cell Name(Names == SiteNames::Holder ? Holder
                                         : siteName(Shown, *Own.Place));
    if (Names == SiteNames::Both)
      Name.Callers = {Holder};
    auto [Count, Bytes, Work, Ns] = Own.Figures;
    Lines.add({Ns ? figureText(Clock, Ns, SpotMetrics, 0,
                               seenIn(Own, Spots).Chance.errorNs())
                  : "",
               HasCounts ? formatCount(Work) : "",
               HasCounts ? formatCount(Count) : "",
               Bytes ? formatBytes(Bytes) : "",
               std::move(Name),
               {Own.At.text(), Style::Faint}});
  }
  Lines.print(Out);
}

std::vector<SpotTotals> heaviestLibraryFunctions(const View &Shown,
                                                 ArrayRef<SpotTotals> Spots,
                                                 ArrayRef<SiteTotals> Listed,
                                                 uint64_t Least) {
  Metric Which = Shown.metric();
  std::vector<SpotTotals> Ranked = byLibraryFunction(Spots, Which);
  erase_if(Ranked, [&](const SpotTotals &Own) {
    if (Own.Figures.figureOf(Which) < std::max<uint64_t>(Least, 1))
      return true;
    return isTime(Which) && libraryNamesOf(Shown, *Own.Place).size() == 1 &&
           any_of(Listed, [&](const SiteTotals &Call) {
             return Call.Holder == Own.Holder && !Own.Place->Symbol.empty() &&
                    Call.Place->Symbol == Own.Place->Symbol;
           });
  });
  return Ranked;
}

void printLibraryFunctions(Screen &Out, const View &Shown,
                           ArrayRef<SpotTotals> Functions, SiteNames Names) {
  Metric Which = Shown.metric();
  Table Lines{{describe(Which).Name},
              {"library function", Table::Name},
              {"module", Table::Remark}};
  for (const SpotTotals &Own : Functions) {
    auto Path = libraryNamesOf(Shown, *Own.Place);
    Cell Name(Path.pop_back_val());
    if (Names != SiteNames::Site)
      Name.Callers.push_back(Shown.rows()[Own.Holder].Name);
    append_range(Name.Callers, Path);
    Lines.add({figureText(Which, Own.Figures.figureOf(Which), SpotMetrics, 0,
                          errorOf(Which, Own.Figures.Chance)),
               std::move(Name),
               {baseName(Own.Place->Inside->Module).str(), Style::Faint}});
  }
  Lines.print(Out);
}

} // namespace ppprofiler
