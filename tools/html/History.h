// A page's history: when each thread ran and waited, and where it was seen. The
// script adds up the part that the reader has chosen.

#ifndef PPPROFILER_HTML_HISTORY_H
#define PPPROFILER_HTML_HISTORY_H

#include "html/Lines.h"
#include "html/Series.h"

namespace ppprofiler {

/// Writes nothing if no thread has a history.
void writeHistory(PageData &Data, const View &Shown, llvm::ArrayRef<Series> All,
                  const LineNumbers &Lines);

} // namespace ppprofiler

#endif
