// One HTML page that holds a profile and the script that shows it.

#ifndef PPPROFILER_TOOLS_HTML_PAGE_H
#define PPPROFILER_TOOLS_HTML_PAGE_H

#include "analysis/View.h"
#include "compare/Runs.h"
#include "llvm/Support/raw_ostream.h"

namespace ppprofiler {

/// With Compared, of which Shown is then a view, the page shows the difference.
/// Its table leaves out functions with less than MinPercent of the time.
void writePage(llvm::raw_ostream &Out, const View &Shown, const Runs *Compared,
               double MinPercent);

} // namespace ppprofiler

#endif
