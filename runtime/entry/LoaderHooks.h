// Brings the hooks of imports to modules that are loaded later. One with probes
// attaches itself. Any other is noticed when the program asks it for a symbol.

#ifndef PPPROFILER_ENTRY_LOADERHOOKS_H
#define PPPROFILER_ENTRY_LOADERHOOKS_H

#include "core/Process.h"

namespace ppprofiler::rt {

/// As the runtime starts, before followNewModules.
void hookLoader();
/// Takes in the modules that were loaded since. It takes the loader's locks.
void followNewModules(Process &P);

} // namespace ppprofiler::rt

#endif
