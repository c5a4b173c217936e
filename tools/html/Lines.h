// What a page lists of each function's code: its call sites and loops, with
// figures for each series, and between them its source if that was asked for.

#ifndef PPPROFILER_TOOLS_HTML_LINES_H
#define PPPROFILER_TOOLS_HTML_LINES_H

#include "analysis/SiteTotals.h"
#include "html/PageData.h"
#include "html/SourceFiles.h"

namespace ppprofiler {

/// Takes the sites of each series. Writes nothing if there is nothing to list.
/// Without Sources, no text of the program gets into the page.
void writeLines(PageData &Data, const View &Shown,
                llvm::ArrayRef<std::vector<SiteTotals>> OfSeries,
                SourceFiles *Sources);

} // namespace ppprofiler

#endif
