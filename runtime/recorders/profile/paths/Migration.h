// A fiber that moves to another thread brings its first thread's blocks along,
// and stores its position where that thread does. While such a fiber runs,
// every probe of every thread calls out, and the runtime keeps the positions
// itself. Once none has run for a while, the probes take over again.

#ifndef PPPROFILER_RECORDERS_PROFILE_PATHS_MIGRATION_H
#define PPPROFILER_RECORDERS_PROFILE_PATHS_MIGRATION_H

#include "PathThread.h"

namespace ppprofiler::rt {

/// The thread is in a fiber that has moved.
void noteMovedFiber(PathThread &Self);

/// For a function that may just have been resumed. Its own block may be the
/// thread's, and its callers' another's.
void checkForMovedCallers(PathThread &Self, const Block &Own);

/// Call it at each entry while blocks migrate.
void considerEndOfMigration(PathThread &Self);

} // namespace ppprofiler::rt

#endif
