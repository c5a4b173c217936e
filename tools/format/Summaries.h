// Summary records: figures and sites that are already added up by node. A
// `merge` with filters writes them, since its nodes are not the run's own.

#ifndef PPPROFILER_TOOLS_FORMAT_SUMMARIES_H
#define PPPROFILER_TOOLS_FORMAT_SUMMARIES_H

#include "format/NodePlaces.h"
#include "format/SiteCatalog.h"
#include "format/Trace.h"

namespace ppprofiler {

void readSummaries(const ProcessInput &In, const NodePlaces &Places);

} // namespace ppprofiler

#endif
