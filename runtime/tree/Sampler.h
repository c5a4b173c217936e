// Finds out how the hot nodes divide the time of the timed node above them.

#ifndef PPPROFILER_TREE_SAMPLER_H
#define PPPROFILER_TREE_SAMPLER_H

#include "process/Thread.h"

namespace ppprofiler::rt {

/// Call it while Uninterrupted, once the thread has or may have a hot node.
void startSampling(Thread &Self);

/// Samples see only processor time, so calls that may block are bracketed by
/// the coarse clock, which costs little and errs either way alike.
uint64_t beginWait(Thread &Self);
void endWait(Thread &Self, uint64_t BegunNs);

} // namespace ppprofiler::rt

#endif
