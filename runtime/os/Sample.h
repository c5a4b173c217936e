// What a SampleSource is asked for, and what it delivers.

#ifndef PPPROFILER_OS_SAMPLE_H
#define PPPROFILER_OS_SAMPLE_H

#include "arch/Registers.h"

namespace ppprofiler::rt::os {

using arch::Registers;

/// What PPPROFILER_SAMPLING says.
struct SamplingChoice {
  bool IsOn = true;
  /// Do without perf events, even where they are allowed.
  bool UsesTimer = false;
  /// Samples in a second of user time; zero for a rate that falls as they add
  /// up.
  uint32_t PerSecond = 0;
};

/// One look at a running thread.
struct Sample {
  enum class Cause {
    /// The thread has run long enough to be worth sampling. It stands for no
    /// time.
    Leisurely,
    Time,
    Faults,
    /// No sample: the source may be about to renew itself, and has had no
    /// other reason to call.
    Renewing,
    /// The source has been at work since the last callback, and may have slept.
    Renewed
  } Why;
  const Registers &Interrupted;
  /// Time: the user time that it stands for, the cost of one sample included.
  /// Zero on Windows, where the recorder takes wall time.
  uint64_t PeriodNs = 0;
  /// Faults: how many page faults it stands for.
  uint32_t Faults = 0;
  /// Faults: the time from the start of this fault to the signal handler.
  uint64_t FaultNs = 0;
};

/// Runs on the interrupted thread, with signals held.
using SampleCallback = void (*)(const Sample &);

} // namespace ppprofiler::rt::os

#endif
