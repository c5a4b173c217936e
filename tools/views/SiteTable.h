// Loops, library calls and the library functions inside those, as the lines of
// a table.

#ifndef PPPROFILER_TOOLS_VIEWS_SITETABLE_H
#define PPPROFILER_TOOLS_VIEWS_SITETABLE_H

#include "analysis/SpotTotals.h"
#include "analysis/Totals.h"
#include "views/Screen.h"

namespace ppprofiler {

/// How much of its holder's self figure a site stands for, in order to rank it.
/// Where the profile has no such figure, that goes by its share of the work.
uint64_t weightOf(const SiteTotals &Own, Metric Which, uint64_t HolderSelf,
                  uint64_t HolderWork);

/// The loops and library calls that weigh at least Least, the heaviest first.
/// Calls of one name from one line are added up. Figures is indexed by row.
/// If the view's metric is a part of wall time, their Ns is only that part.
std::vector<SiteTotals> heaviestSites(const View &Shown,
                                      llvm::ArrayRef<SiteTotals> Sites,
                                      llvm::ArrayRef<Totals> Figures,
                                      uint64_t Least);

/// What one of those has of the view's metric.
uint64_t shownFigureOf(const SiteTotals &Heavy, Metric Which);

enum class SiteNames { Site, Holder, Both };

/// Sites come from heaviestSites.
void printSites(Screen &Out, const View &Shown,
                llvm::ArrayRef<SiteTotals> Sites, llvm::StringRef Heading,
                SiteNames Names);

/// The library functions with at least Least of the view's metric, the greatest
/// first. One that a row of Listed names already is left out.
std::vector<SpotTotals>
heaviestLibraryFunctions(const View &Shown, llvm::ArrayRef<SpotTotals> Spots,
                         llvm::ArrayRef<SiteTotals> Listed, uint64_t Least);

/// Each comes after the call that it is in, and its holder if Names says so.
void printLibraryFunctions(Screen &Out, const View &Shown,
                           llvm::ArrayRef<SpotTotals> Functions,
                           SiteNames Names);

} // namespace ppprofiler

#endif
