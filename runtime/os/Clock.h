// The system's clocks, in nanoseconds. A clock_gettime that the program
// supplies or fakes plays no part. A clock that cannot be read gives zero.

#ifndef PPPROFILER_OS_CLOCK_H
#define PPPROFILER_OS_CLOCK_H

#include <stdint.h>

namespace ppprofiler::rt::os {

uint64_t monotonicNs();
/// Cheaper, and advances only on the scheduler's tick.
uint64_t coarseMonotonicNs();
/// The length of that tick.
uint32_t tickNs();
uint64_t unixNs();

/// Whether that is in the code that the system supplies for reading its clocks.
bool isClockCode(uintptr_t Address);

uint64_t processCpuNs();
uint64_t threadCpuNs();
/// For any thread of this process.
uint64_t threadCpuNs(int Tid);

/// Whether the system itself keeps time by the processor's cycle counter, which
/// it does only if that is steady and the same on all processors.
bool cycleCounterIsSound();

/// From now on, reading the cycle counter is fatal. The clocks do without it.
void forbidCycleCounter();
bool isCycleCounterForbidden();

} // namespace ppprofiler::rt::os

#endif
