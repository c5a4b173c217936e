// Puts the work that was handed to a thread below the path that handed it over.
// The thread keeps it: its tree gains that path, with no figures.

#ifndef PPPROFILER_TOOLS_ESTIMATE_STITCHING_H
#define PPPROFILER_TOOLS_ESTIMATE_STITCHING_H

#include "format/NodePlaces.h"

namespace ppprofiler {

/// Places is of no use afterwards.
void stitchThreads(const ProcessInput &In, const NodePlaces &Places);

} // namespace ppprofiler

#endif
