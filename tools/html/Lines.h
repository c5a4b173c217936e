// What a page lists of each function's code: its call sites and loops, with
// their figures, and between them its source if that was asked for.

#ifndef PPPROFILER_TOOLS_HTML_LINES_H
#define PPPROFILER_TOOLS_HTML_LINES_H

#include "analysis/SiteTotals.h"
#include "analysis/SourceFinder.h"
#include "html/PageData.h"

namespace ppprofiler {

/// For a spot, one more than the numbers in the page of the two entries that
/// have its time: its own, and its library call's. 0 stands for none.
using LineNumbers = std::function<std::array<size_t, 2>(const SiteTotals &)>;

class LineWriter {
public:
  explicit LineWriter(const View &Shown);
  ~LineWriter();

  /// Adds the figures of the next set of threads.
  void add(const CallTree &Tree);
  /// Writes nothing if there is nothing to list. Without Sources, no text of
  /// the program gets into the page.
  LineNumbers write(PageData &Data, SourceFinder *Sources) const;

private:
  struct SetFigures;

  const View &Shown;
  std::vector<SetFigures> Sets;
};

} // namespace ppprofiler

#endif
