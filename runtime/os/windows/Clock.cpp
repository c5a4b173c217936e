#include "os/Clock.h"

#include "ThreadState.h"

#include <cpuid.h>

namespace ppprofiler::rt::os {

static constexpr uint64_t NsInSecond = 1'000'000'000;

uint64_t monotonicNs() {
  static uint64_t Frequency;
  LARGE_INTEGER Read;
  if (!Frequency) {
    QueryPerformanceFrequency(&Read);
    Frequency = Read.QuadPart;
  }
  QueryPerformanceCounter(&Read);
  uint64_t Ticks = Read.QuadPart;
  // The usual frequency needs no division.
  constexpr uint64_t Usual = 10'000'000;
  if (Frequency == Usual)
    return Ticks * (NsInSecond / Usual);
  return Ticks / Frequency * NsInSecond +
         Ticks % Frequency * NsInSecond / Frequency;
}

uint64_t coarseMonotonicNs() { return GetTickCount64() * 1'000'000; }

uint32_t tickNs() { return SampleIntervalNs; }

uint64_t unixNs() {
  constexpr uint64_t SecondsFrom1601 = 11'644'473'600;
  FILETIME Now;
  GetSystemTimePreciseAsFileTime(&Now);
  return nanoseconds(Now) - SecondsFrom1601 * NsInSecond;
}

// It is in the libraries that hold all else of the system.
bool isClockCode(uintptr_t) { return false; }

uint64_t processCpuNs() {
  FILETIME Unused, Kernel, User;
  return GetProcessTimes(GetCurrentProcess(), &Unused, &Unused, &Kernel, &User)
             ? nanoseconds(Kernel) + nanoseconds(User)
             : 0;
}

uint64_t cpuNsOf(HANDLE Thread) {
  FILETIME Unused, Kernel, User;
  return GetThreadTimes(Thread, &Unused, &Unused, &Kernel, &User)
             ? nanoseconds(Kernel) + nanoseconds(User)
             : 0;
}

uint64_t threadCpuNs() {
  return OwnState.IsSampled ? OwnState.SampledCpuNs
                            : cpuNsOf(GetCurrentThread());
}

uint64_t threadCpuNs(int Tid) {
  OwnedHandle Thread(openThread(Tid));
  return Thread ? cpuNsOf(Thread) : 0;
}

// Windows keeps time by the counter if the processor calls it invariant.
bool cycleCounterIsSound() {
  constexpr unsigned PowerManagement = 0x80000007;
  constexpr unsigned Invariant = 1U << 8;
  unsigned Unused = 0, Flags = 0;
  return __get_cpuid(PowerManagement, &Unused, &Unused, &Unused, &Flags) &&
         (Flags & Invariant);
}

// Windows lets no process forbid it.
void forbidCycleCounter() {}
bool isCycleCounterForbidden() { return false; }

} // namespace ppprofiler::rt::os
