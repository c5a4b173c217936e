// The runtime's one Process. Only entry/ names it; all else is given it.

#ifndef PPPROFILER_ENTRY_INSTANCE_H
#define PPPROFILER_ENTRY_INSTANCE_H

#include "core/Process.h"

namespace ppprofiler::rt {

__attribute__((visibility("hidden"))) extern Process TheProcess;

} // namespace ppprofiler::rt

#endif
