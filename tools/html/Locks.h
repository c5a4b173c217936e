// A page's tables of locks, with the figures of `ppprofiler locks`.

#ifndef PPPROFILER_TOOLS_HTML_LOCKS_H
#define PPPROFILER_TOOLS_HTML_LOCKS_H

#include "analysis/View.h"
#include "html/PageData.h"

namespace ppprofiler {

void writeLocks(PageData &Data, const View &Shown);

} // namespace ppprofiler

#endif
