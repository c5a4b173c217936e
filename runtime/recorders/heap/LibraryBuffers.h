// The C and C++ libraries never free what they keep for themselves, such as the
// buffer of stdout or the reserve for exceptions. Such a block is told from one
// that they made for the program, as strdup does, by what points to it: the
// library's own variables, or another such block.

#ifndef PPPROFILER_RECORDERS_HEAP_LIBRARYBUFFERS_H
#define PPPROFILER_RECORDERS_HEAP_LIBRARYBUFFERS_H

#include "Heap.h"

namespace ppprofiler::rt {

/// Removes the blocks of BlockKind::AllocatedByLibrary that a library's
/// Variables lead to. A stream that the program has left open stays. Signals
/// must be held.
void removeLibraryBuffers(Heap &Blocks, Recording &Now,
                          os::AddressRange Variables);

} // namespace ppprofiler::rt

#endif
