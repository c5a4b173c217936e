// A page's call paths, with figures for each set of threads that can be chosen.

#ifndef PPPROFILER_TOOLS_HTML_SERIES_H
#define PPPROFILER_TOOLS_HTML_SERIES_H

#include "analysis/View.h"
#include "compare/Runs.h"
#include "html/PageData.h"

namespace ppprofiler {

/// Threads of one side that the page's menu shows as one.
struct Series {
  std::string Title;
  bool IsNew;
  bool IsWaiting;
  /// Indices into Profile::Threads.
  std::vector<size_t> Threads;
};

std::vector<Series> seriesOf(const View &Shown, const Runs *Compared);

/// Writes the menu of threads, and the figures of functions and edges for each
/// distinct set of series that an entry has on one side. The page could not add
/// them up itself: margins, and a line's share of a call, depend on which
/// threads are taken together. Trees has one for each series.
/// Calls Visit with each set's tree, in the order of their numbers in the page.
void writeChoices(PageData &Data, const View &Shown, llvm::ArrayRef<Series> All,
                  llvm::ArrayRef<CallTree> Trees, bool IsComparison,
                  llvm::function_ref<void(const CallTree &, bool IsNew)> Visit);

/// Keeps the MostPaths largest nodes of all series together, and adds up the
/// rest in nodes of the label SmallPaths. Prunes Trees, which has one for each
/// series, and returns whether it had to.
bool writeSeries(PageData &Data, const View &Shown, llvm::ArrayRef<Series> All,
                 llvm::MutableArrayRef<CallTree> Trees, size_t MostPaths,
                 Label SmallPaths);

} // namespace ppprofiler

#endif
