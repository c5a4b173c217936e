// One batch of samples from perf_event_open. It counts only for one thread, and
// samples only its user code.
//
// The event has no descriptor: its mapped ring keeps it alive, which neither a
// forked child nor a new program inherits. The kernel writes a record and sends
// a signal for each sample, and turns the event off after the batch, so a
// thread that blocks the signal has only that many queued. The records are what
// counts; a signal only says that there may be a new one.

#ifndef PPPROFILER_OS_LINUX_PERFEVENT_H
#define PPPROFILER_OS_LINUX_PERFEVENT_H

#include "SampleSchedule.h"
#include "support/Result.h"

namespace ppprofiler::rt::os {

/// All zero bytes is a closed event.
class PerfEvent {
public:
  enum class Counts { TaskClock, PageFaults };

  /// The fields of a sample, in the kernel's order.
  struct Record {
    uint64_t ProgramCounter;
    uint64_t MonotonicNs;
    /// What the event has counted since it was opened, in the kernel too if
    /// that is time.
    uint64_t Count;
  };

  /// False where no call of open() can succeed.
  static bool isOffered();
  /// The locked memory that an open event takes.
  static size_t ringSize();

  /// Replaces the event, and leaves it closed on failure. Tid is the calling
  /// thread, whose signals must be held.
  Result open(Counts What, const Batch &Next, int Tid, int Signal);
  void close();

  bool isOpen() const { return Ring != nullptr; }
  /// Every sample of the batch has been taken.
  bool isSpent() const { return isOpen() && Taken == Current.Samples; }
  const Batch &batch() const { return Current; }

  /// The oldest sample that has not been taken; false if there is none.
  bool take(Record &Next);
  uint32_t countUntaken() const;

private:
  char *Ring = nullptr;
  Batch Current = {};
  uint32_t Taken = 0;
  /// Where the next record lies. A batch is too small to wrap around.
  uint32_t Offset = 0;
};

} // namespace ppprofiler::rt::os

#endif
