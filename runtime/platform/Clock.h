// The kernel's clocks, read through the vDSO. A clock_gettime that the program
// supplies or fakes plays no part.

#ifndef PPPROFILER_PLATFORM_CLOCK_H
#define PPPROFILER_PLATFORM_CLOCK_H

#include <stdint.h>
#include <time.h>

namespace ppprofiler::rt {

/// Until this is called, each read is a system call.
void findClocks(uintptr_t VdsoAddress);

/// Zero if the clock cannot be read.
uint64_t readClock(clockid_t Clock);

/// The processor time of any thread of this process.
uint64_t readThreadCpuClock(int Tid);

/// Whether the kernel itself keeps time by the time-stamp counter, which it
/// does only if that is steady and the same on all processors.
bool timeStampCounterIsSound();

} // namespace ppprofiler::rt

#endif
