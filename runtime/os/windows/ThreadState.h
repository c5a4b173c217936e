// What stands in for signals. A sample is taken by another thread, which
// suspends its subject and borrows that thread's thread-local variables.

#ifndef PPPROFILER_OS_WINDOWS_THREADSTATE_H
#define PPPROFILER_OS_WINDOWS_THREADSTATE_H

#include "Win32.h"

namespace ppprofiler::rt::os {

inline constexpr uint32_t SampleIntervalNs = 4'000'000;

struct ThreadState {
  /// How many SignalsHeld it has.
  unsigned Holds;
  /// The system is about to free its thread-local variables.
  bool HasEnded;
  bool IsWatched;
  /// The sampler is acting for it, and has read its processor time.
  bool IsSampled;
  uint64_t SampledCpuNs;
  /// Its place in the sampler's table, plus one.
  int Subject;
};
extern __thread ThreadState OwnState;

/// Shared by all who have a SignalsHeld, and exclusive for a sample. So a
/// sample never waits for a lock of the runtime's.
extern SRWLOCK SampleLock;

/// Null unless it is a thread of this process.
HANDLE openThread(int Tid);

/// Call it on each thread as it ends.
void noteThreadEnd();
void tellSamplerOfThreadEnd();

/// For a library that is unloaded after all, because it failed to start.
void abandonSampler();

} // namespace ppprofiler::rt::os

#endif
