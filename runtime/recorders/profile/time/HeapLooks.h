// Notes now and then what each path holds on the heap, so that a reader can
// tell the paths that keep growing from those that are only large.
//
// The file has room for a few such looks. They are spread over the time for
// which the heap has been followed, or over its last quarter of an hour.

#ifndef PPPROFILER_RECORDERS_PROFILE_TIME_HEAPLOOKS_H
#define PPPROFILER_RECORDERS_PROFILE_TIME_HEAPLOOKS_H

#include "core/Process.h"

namespace ppprofiler::rt {

/// Call it while Uninterrupted.
void lookAtHeapIfDue(Process &P, uint64_t Now);

} // namespace ppprofiler::rt

#endif
