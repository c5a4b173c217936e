// Takes the samples that divide an interval's time in user code.

#ifndef PPPROFILER_RECORDERS_PROFILE_TIME_SAMPLER_H
#define PPPROFILER_RECORDERS_PROFILE_TIME_SAMPLER_H

#include "TimeRecorder.h"

namespace ppprofiler::rt {

/// Once the thread has a node that is not timed. Call it while Uninterrupted
/// and Accounting, with the last interval closed.
void needSamples(TimeThread &Self);

} // namespace ppprofiler::rt

#endif
