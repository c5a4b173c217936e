// The recording clock: monotonic time, which stands still while recording is
// stopped. Any thread may read it; stop and start need the ProcessLock.

#ifndef PPPROFILER_CORE_CLOCK_H
#define PPPROFILER_CORE_CLOCK_H

#include "os/Clock.h"

namespace ppprofiler::rt {

struct RecordingClock {
  /// Tests put a clock of their own here.
  uint64_t (*Monotonic)() = os::monotonicNs;
  /// How long recording has been stopped, the present stop left out.
  uint64_t PausedNs = 0;
  /// Zero while recording.
  uint64_t StoppedAtNs = 0;

  bool isStopped() const { return StoppedAtNs != 0; }

  uint64_t now() const {
    if (uint64_t Stopped = __atomic_load_n(&StoppedAtNs, __ATOMIC_ACQUIRE))
      return Stopped;
    return Monotonic() - PausedNs;
  }

  void stop() { StoppedAtNs = now(); }

  void start() {
    PausedNs = Monotonic() - StoppedAtNs;
    // Whoever sees the clock run must also see the longer pause.
    __atomic_store_n(&StoppedAtNs, 0, __ATOMIC_RELEASE);
  }
};

} // namespace ppprofiler::rt

#endif
