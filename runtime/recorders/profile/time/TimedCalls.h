// Decides which nodes have their calls timed exactly, and keeps those calls'
// lengths.

#ifndef PPPROFILER_RECORDERS_PROFILE_TIME_TIMEDCALLS_H
#define PPPROFILER_RECORDERS_PROFILE_TIME_TIMEDCALLS_H

#include "TimeRecorder.h"

namespace ppprofiler::rt {

/// Whether timing Callee has become too dear for what it tells.
bool shouldStopTiming(const TimeThread &Self, const Node &Callee, uint64_t Now);

void beginTimedCall(TimeThread &Self, Node &Callee, uint64_t Now);
void finishTimedCall(TimeThread &Self, Node &Callee, uint64_t Now);

/// Measures what a timed event costs, in nanoseconds.
uint64_t calibrateEvents(Process &P);

} // namespace ppprofiler::rt

#endif
