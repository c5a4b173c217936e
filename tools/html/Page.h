// One HTML page that holds a profile and the script that shows it. It needs no
// other file and no network.

#ifndef PPPROFILER_TOOLS_HTML_PAGE_H
#define PPPROFILER_TOOLS_HTML_PAGE_H

#include "analysis/SourceFinder.h"
#include "analysis/View.h"
#include "compare/Runs.h"
#include "estimate/Timeline.h"
#include "llvm/Support/raw_ostream.h"

namespace ppprofiler {

struct PageOptions {
  /// The table of functions leaves out those with less of the total.
  double MinPercent = 0;
  Metric FirstMetric = Metric::Time;
  size_t MostPaths = 0;
  size_t MostCalls = 0;
  bool FoldsLibrary = false;
  /// Set only if the user asked for source in the page.
  SourceFinder *Sources = nullptr;
  /// For a timeline. The view is of its profile.
  const Timeline *Events = nullptr;
  /// For a comparison. The view is of its profile.
  const Runs *Compared = nullptr;
  /// The files and directories that name each side of a comparison.
  BaseAndNew<std::vector<std::string>> SideArguments;
};

/// Returns the warnings that the page shows: the profile's, and its own.
llvm::Expected<std::vector<std::string>> writePage(llvm::raw_ostream &Out,
                                                   const View &Shown,
                                                   const PageOptions &Options);

} // namespace ppprofiler

#endif
