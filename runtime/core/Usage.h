// Keeps the records' figures of processor time and waiting, which leave out
// what came before a reset, and while recording was stopped. The system's
// figures never stop, so each record holds its offsets from them.

#ifndef PPPROFILER_CORE_USAGE_H
#define PPPROFILER_CORE_USAGE_H

#include "Thread.h"

namespace ppprofiler::rt {

/// For the calling thread, which may have a record that others had before.
void beginUsage(Thread &Self);
/// Brings CpuNs and IdleNs up to Now, with one system call. False if there is
/// no such clock.
bool updateCpuTime(Thread &Any, uint64_t Now);
/// Brings all of the record up to date, its name included.
void updateUsage(Thread &Any);

// These need the ProcessLock, and an open recording.

/// Of the process, into Record, and of all its running threads.
void settleUsage(Process &P, format::ProcessRecord &Record);
/// Just before the clock stops, and just after it has started.
void pauseUsage(Process &P);
void unpauseUsage(Process &P, uint64_t PauseNs);
void resetUsage(Process &P);

} // namespace ppprofiler::rt

#endif
