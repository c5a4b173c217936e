// Finds out where a thread's time goes, in one way for code of every level.
//
//   Intervals.h      Clocks divide its life exactly among the timed nodes, and
//                    tell running from sleeping and from waiting for a core.
//   TimedCalls.h     Decides which nodes are timed: the rare or long ones.
//   Sampler.h        Samples place the time in user code, and the faults.
//   LibraryCalls.cpp Brackets around calls of the C library measure sleep and
//                    the time in the kernel, which no sample sees.
//
// The last two find their node and line by address (Locator.h), and add to a
// format::TimeRecord. The reader divides each interval by those. History.h logs
// when they did, and Instances.h in which instance of a region.

#ifndef PPPROFILER_RECORDERS_PROFILE_TIME_TIMERECORDER_H
#define PPPROFILER_RECORDERS_PROFILE_TIME_TIMERECORDER_H

#include "History.h"
#include "Instances.h"
#include "KnownCalls.h"
#include "TimeRecords.h"
#include "os/SampleSource.h"
#include "os/Thread.h"
#include "recorders/profile/flat/FlatRecorder.h"

namespace ppprofiler::rt {

/// What the threads of one recording share.
struct TimeState {
  /// The cost of one timed entry or exit.
  uint64_t EventNs;
  LibraryFunctions Libraries;
  /// Some thread has got perf events, and this many have asked for samples
  /// since.
  bool HasPerfEvents;
  uint64_t Askers;
  /// For the first walks of each thread's stack. Null while one has it.
  struct StackWalk *SpareWalk;
  HistoryRing Ring;
  SlowInstances Slow;
};

struct IntervalState {
  /// The owner wherever no timed node is open.
  Node *Outside;
  /// The innermost timed node as of the last event.
  Node *Owner;
  /// As of the last time that they were read.
  os::ThreadCounts Counts;
  /// Sleep that the clocks have found and no call has claimed, and when the
  /// last of it was found.
  uint64_t UnclaimedNs;
  uint64_t SleepFoundAtNs;
  /// Before sampling begins: the system time that calls have claimed in the
  /// present interval.
  uint64_t ClaimedSystemNs;
  /// All the wall time that has been left out as the runtime's.
  uint64_t ExcludedNs;
  /// What timing has cost the thread, in entries and exits.
  uint64_t TimedEvents;
};

struct SamplerState {
  enum class Stage : uint8_t {
    Unstarted,
    /// Every call is still timed, and the source waits for the thread to run a
    /// while.
    Leisurely,
    /// Or the source has failed.
    Sampling,
    Ended,
  };

  os::SampleSource Source;
  Stage Now;
  /// Some of the thread's calls are not timed, so their time depends on
  /// samples.
  bool IsNeeded;
  /// Its first samples also stand for those of this many threads that took
  /// none, until they have covered that much time.
  uint32_t OthersRepresented;
  uint64_t RepresentingNs;
  bool SamplesFaults;
  /// The last sample came while the runtime was closing an interval.
  bool WasIgnored;
  /// For a source that goes by the wall clock.
  uint64_t LastSampleNs;
  /// After a deep stack, samples are skipped until then, and the next one
  /// stands for them too.
  uint64_t RestUntilNs;
  uint64_t SkippedNs;
  /// Null while the thread borrows the spare one, and how often it has.
  struct StackWalk *Walk;
  uint32_t BorrowedWalks;
};

struct CallState {
  KnownCalls Known;
  /// The innermost call that has begun, and its record if that is known.
  uint64_t BegunNs;
  format::TimeRecord *Record;
  uint64_t LastEndNs;
  /// From short calls that had no record at hand, and how much of it is worth a
  /// walk of the stack.
  uint64_t OwedSystemNs;
  uint64_t OwedWaitNs;
  uint64_t WorthPlacingNs;
};

struct TimeThread : FlatThread {
  TimeState *Times;
  IntervalState Intervals;
  CallState Calls;
  Map<TimeKey, KnownTime> TimeRecords;
  SamplerState Sampler;
  ThreadHistory History;
  OpenInstances Instances;
};

class TimeRecorder : public FlatRecorder {
public:
  // Sampler.cpp
  void prepareForSandbox(Process &P) override;
  bool beginThread(Thread &Any) override;
  void endThread(Thread &Any) override;
  void *enterFlat(Thread &Any, const Probe &Seen) override;
  void endSetup(Thread *Any) override;
  // Intervals.cpp
  void beginSetup(Thread *Any) override;
  void checkpoint(Thread &Any) override;
  // LibraryCalls.cpp
  uint64_t beginCall(Thread &Any, const LibraryCall &Call) override;
  void endCall(Thread &Any, const LibraryCall &Call, uint64_t Begun) override;

protected:
  ~TimeRecorder() = default;

  TimeState Times = {};
};

} // namespace ppprofiler::rt

#endif
