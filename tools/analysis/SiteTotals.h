// The sites of a view's tree, each with the row and the line that it is shown
// at. A site of a folded function is shown at the call that leads to it.

#ifndef PPPROFILER_TOOLS_ANALYSIS_SITETOTALS_H
#define PPPROFILER_TOOLS_ANALYSIS_SITETOTALS_H

#include "analysis/View.h"
#include "llvm/ADT/DenseSet.h"
#include <tuple>

namespace ppprofiler {

struct SourceLine {
  llvm::StringRef File;
  uint32_t Number = 0;

  /// "parser.cpp:12", or as much of that as is known.
  std::string text() const;
  bool operator<(const SourceLine &Other) const {
    return std::tie(File, Number) < std::tie(Other.File, Other.Number);
  }
};

inline SourceLine firstLineOf(const Row &Subject) {
  return {Subject.Source->File, Subject.Source->Line};
}

/// Refers to the view's profile.
struct SiteTotals {
  /// The row of the site's function, or the one that this is folded into.
  Label Holder;
  const Site *Place;
  /// In the holder's code. Its first line, where no better one is known.
  SourceLine At;
  SiteFigures Figures;

  /// The site's part of the holder's self figure.
  uint64_t figureOf(Metric Which) const;
  /// The row that it calls; NoLabel for a loop, a library call or a folded one.
  Label callee(const View &Shown) const {
    return Place->Kind == SiteKind::Call ? Shown.rowOf(Place->Callee) : NoLabel;
  }
};

SiteTotals locate(const View &Shown, const CallTree &Tree,
                  const SiteCount &Own);

/// Ordered by row and line.
std::vector<SiteTotals> totalsBySite(const View &Shown, const CallTree &Tree);
/// The part of that list that belongs to one row.
llvm::ArrayRef<SiteTotals> sitesOf(llvm::ArrayRef<SiteTotals> All, Label Row);

/// The name of the function whose code the site is, if that is folded into
/// another's row. Empty if it has a row of its own.
std::string foldedOwnerName(const View &Shown, const Site &Place);
/// "loop", "loop in std::find", or the callee's name.
std::string siteName(const View &Shown, const Site &Place);

/// The metrics that a profile has, and a row of it has not.
class AbsentMetrics {
public:
  explicit AbsentMetrics(const Profile &Source);
  MetricSet operator()(const Row &Subject) const {
    return WithoutCounts.contains(Subject.Source) ? CountedMetrics
                                                  : MetricSet();
  }

private:
  llvm::DenseSet<const Function *> WithoutCounts;
};

} // namespace ppprofiler

#endif
