// Finds out how the hot nodes divide the time of the timed node above them.

#ifndef PPPROFILER_RECORDERS_TREE_SAMPLER_H
#define PPPROFILER_RECORDERS_TREE_SAMPLER_H

#include "TreeThread.h"

namespace ppprofiler::rt {

// Call these two while Uninterrupted.

/// As the thread begins. Until it needs them, samples only tell lines apart.
void startSampling(TreeThread &Self);
/// Once the thread has a hot node, or runs flat code.
void needSamples(TreeThread &Self);

/// Samples see only processor time, so calls that may block are bracketed by
/// the coarse clock, which costs little and errs either way alike.
uint64_t beginWait(TreeThread &Self);
void endWait(TreeThread &Self, Frame Where, uint64_t BegunNs);

} // namespace ppprofiler::rt

#endif
