// Where inside its rows a view's time was seen: on which lines, and in which
// library functions. A spot of a folded function is shown as its sites are.

#ifndef PPPROFILER_TOOLS_ANALYSIS_SPOTTOTALS_H
#define PPPROFILER_TOOLS_ANALYSIS_SPOTTOTALS_H

#include "analysis/SiteTotals.h"

namespace ppprofiler {

/// Refers to the view's profile. The fields are as in SiteTotals.
struct SpotTotals {
  Label Holder;
  const Site *Place;
  SourceLine At;
  SpotFigures Figures;
};

SpotTotals locate(const View &Shown, const CallTree &Tree, const SpotTime &Own);

/// Ordered by row and line.
std::vector<SpotTotals> totalsBySpot(const View &Shown, const CallTree &Tree);
/// The part of that list that belongs to one row.
llvm::ArrayRef<SpotTotals> spotsOf(llvm::ArrayRef<SpotTotals> All, Label Row);

/// The spots in library functions, added up by row and function, the greatest
/// first. Each sum is at the place of its greatest part.
std::vector<SpotTotals> byLibraryFunction(llvm::ArrayRef<SpotTotals> Spots,
                                          Metric Which);

/// Its symbol, or else "libz.so.1+0x3f20".
std::string symbolOf(const LibraryFunction &Inside);
/// The names of the library call that a spot is in, and of the function inside
/// that, as far as they are known and differ.
llvm::SmallVector<std::string, 2> libraryNamesOf(const View &Shown,
                                                 const Site &Spot);

/// Moves the figures of the spots in libraries to new nodes below their own.
/// Names has those of the labels past the view's rows, and gains the new ones.
void addLibraryNodes(const View &Shown, CallTree &Tree,
                     std::vector<std::string> &Names);

} // namespace ppprofiler

#endif
