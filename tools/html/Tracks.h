// A page's timeline: the calls of traces, with a track for each thread.

#ifndef PPPROFILER_TOOLS_HTML_TRACKS_H
#define PPPROFILER_TOOLS_HTML_TRACKS_H

#include "estimate/Timeline.h"
#include "html/Series.h"

namespace ppprofiler {

/// Keeps the MostCalls longest calls, in memory that does not grow with the
/// traces. A call that is kept has all its callers. Writes nothing without one.
void writeTracks(PageData &Data, const Timeline &Source, const View &Shown,
                 llvm::ArrayRef<Series> All, size_t MostCalls);

} // namespace ppprofiler

#endif
