// The shared libraries of the process, and which build of each it has.

#ifndef PPPROFILER_OS_LIBRARYLIST_H
#define PPPROFILER_OS_LIBRARYLIST_H

#include "support/Bytes.h"

namespace ppprofiler::rt::os {

/// The texts last until it returns.
using LibraryVisitor = void (*)(void *Context, Bytes Path, Bytes BuildId);

#ifdef _WIN32
/// Its images have no build id.
inline void forEachLibrary(void *, LibraryVisitor) {}
#else
/// Visits those that have a build id. It never faults, locks or allocates.
/// Signals must be held, and callers exclude each other.
void forEachLibrary(void *Context, LibraryVisitor Visit);
#endif

} // namespace ppprofiler::rt::os

#endif
