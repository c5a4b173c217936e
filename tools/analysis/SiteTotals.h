// The sites of a view's tree, added up by the row that holds them.

#ifndef PPPROFILER_TOOLS_ANALYSIS_SITETOTALS_H
#define PPPROFILER_TOOLS_ANALYSIS_SITETOTALS_H

#include "analysis/View.h"
#include "llvm/ADT/DenseSet.h"

namespace ppprofiler {

struct SiteTotals {
  /// The row of the site's function, or the one that this is folded into.
  Label Holder;
  const Site *Place;
  SiteFigures Figures;
};

/// Ordered by row, file and line. Refers to the view's profile.
std::vector<SiteTotals> totalsBySite(const View &Shown, const CallTree &Tree);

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
