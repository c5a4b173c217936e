// The clock of a trace's events. Its tick is the processor's cycle where that
// is sound, which is the cheapest to read, and else a nanosecond.

#ifndef PPPROFILER_RECORDERS_TRACE_TRACECLOCK_H
#define PPPROFILER_RECORDERS_TRACE_TRACECLOCK_H

#include "arch/Processor.h"
#include "core/Clock.h"

namespace ppprofiler::rt {

/// One moment on both clocks.
struct Moment {
  uint64_t Ticks;
  uint64_t MonotonicNs;
};

struct TraceClock {
  const RecordingClock *Source;
  bool UsesCounter;
  /// From which the length of a tick is measured.
  Moment Origin;

  /// Takes a first measure of the tick. Returns the cost of a read, in ps.
  uint64_t start(const RecordingClock &Clock);

  uint64_t ticks() const {
    return __builtin_expect(UsesCounter, true) ? arch::readCycleCounter()
                                               : Source->Monotonic();
  }

  Moment read() const;

  /// The length of a tick as measured up to Now, in nanoseconds times 2^32.
  uint64_t tickScale(Moment Now) const;
};

} // namespace ppprofiler::rt

#endif
