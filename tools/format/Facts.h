// How a process was built, and what it says of its tests.

#ifndef PPPROFILER_TOOLS_FORMAT_FACTS_H
#define PPPROFILER_TOOLS_FORMAT_FACTS_H

#include "format/Records.h"
#include "model/Profile.h"

namespace ppprofiler {

ProcessFacts readFacts(const ProcessRecords &Records);

} // namespace ppprofiler

#endif
