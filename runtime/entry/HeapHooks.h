// Stands between a process and its allocator, when the heap is to be followed.

#ifndef PPPROFILER_ENTRY_HEAPHOOKS_H
#define PPPROFILER_ENTRY_HEAPHOOKS_H

#include "abi/Request.h"
#include "core/Process.h"

namespace ppprofiler::rt {

/// As the runtime starts, before followNewModules. It uses libc.
void followHeap(Process &P);
/// For a running process. It takes the lock on the loader's list. Call these
/// two while Uninterrupted, one at a time. False if the heap cannot be
/// followed.
bool switchHeapOn(Process &P);
/// The blocks that are known still leave when they are freed.
void switchHeapOff(Process &P);
/// Whether a signal has interrupted the thread in a change to the heap.
bool isChangingHeap();
/// Makes the report say that some calls of the allocator were out of reach.
void noteMissedAllocations(Process &P);
/// Call it without the ProcessLock.
void resetHeap(Process &P);
/// For the requests of ppprofiler.h.
void notePoolBlock(Process &P, const abi::PoolBlock &Block, bool IsAllocated,
                   const Frame &Asking);
/// As the process ends: what the C and C++ libraries keep for themselves is no
/// leak. Call it while Uninterrupted, without the ProcessLock.
void excuseLibraryBuffers(Process &P);

} // namespace ppprofiler::rt

#endif
