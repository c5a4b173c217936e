#include "os/Usage.h"

#include "Win32.h"

#include <psapi.h>

namespace ppprofiler::rt::os {

// Only the kernel's event tracing tells, which takes an administrator.
bool readRunnableNs(int, uint64_t &) { return false; }

uint64_t processSystemNs() {
  FILETIME Unused, Kernel;
  return GetProcessTimes(GetCurrentProcess(), &Unused, &Unused, &Kernel,
                         &Unused)
             ? nanoseconds(Kernel)
             : 0;
}

uint64_t peakResidentBytes() {
  PROCESS_MEMORY_COUNTERS Memory;
  return K32GetProcessMemoryInfo(GetCurrentProcess(), &Memory, sizeof(Memory))
             ? Memory.PeakWorkingSetSize
             : 0;
}

} // namespace ppprofiler::rt::os
