// Stands between a process and its allocator, when the heap is to be followed.

#ifndef PPPROFILER_ENTRY_HEAPHOOKS_H
#define PPPROFILER_ENTRY_HEAPHOOKS_H

#include "core/Process.h"

namespace ppprofiler::rt {

/// As the runtime starts, before followNewModules. It uses libc.
void followHeap(Process &P);
/// Makes the report say that some calls of the allocator were out of reach.
void noteMissedAllocations(Process &P);
/// Call it without the ProcessLock.
void resetHeap(Process &P);

} // namespace ppprofiler::rt

#endif
