#include "TimedCalls.h"

#include "Intervals.h"
#include "core/Locks.h"

namespace ppprofiler::rt {

// Timing is free up to this much, and a further part of the time that the
// thread has run the program's own code.
static constexpr uint64_t FreeTimingNs = 500'000;
static constexpr uint64_t TimingPartOfRunning = 400;
/// To stop timing a node takes system calls, and costs about this many events.
static constexpr uint64_t EventsToStopTiming = 32;
/// A shorter call is not worth that on a new path.
static constexpr uint64_t LongCallNs = 50'000;

uint64_t calibrateEvents(Process &P) {
  uint64_t Least = UINT64_MAX;
  constexpr unsigned Rounds = 3;
  constexpr unsigned Reads = 8;
  for (unsigned Round = 0; Round < Rounds; ++Round) {
    uint64_t Start = P.Clock.Monotonic();
    for (unsigned I = 1; I < Reads; ++I)
      P.Clock.Monotonic();
    Least = min(Least, P.Clock.Monotonic() - Start);
  }
  // The work around the clock read takes about half as long again.
  uint64_t Picoseconds = Least * 1500 / Reads;
  P.recording().Record->EventPs = Picoseconds;
  return Picoseconds / 1000;
}

// A call is timed while that is cheap for its length, or the thread can afford
// it. The further a thread is over its budget, the less evidence it asks for.
bool shouldStopTiming(const TimeThread &Self, const Node &Callee,
                      uint64_t Now) {
  const Function &Subject = *Callee.Subject;
  if (Subject.isRegion())
    return false;
  if (Self.Tree.mayBeBypassed(Callee, Callee))
    return true;
  // Nested calls have no length of their own to go by, so their timed
  // interval serves.
  uint64_t SpentNs =
      Callee.IsRecursive ? Callee.Record->RegionNs : Callee.FinishedNs;
  auto IsShort = [&](uint64_t LeastCalls, uint64_t MeanNs) {
    return Callee.TimedCalls >= LeastCalls &&
           SpentNs < Callee.TimedCalls * MeanNs;
  };
  // One long wait, as for a lock, says nothing of all the other calls. Each
  // thread of a pool need not find out at length what the others have.
  if (Callee.TimedCalls >= (Subject.FinishedCalls < 4000 ? 1000 : 64) &&
      SpentNs < Callee.TimedCalls * 300 + Callee.Record->LongestNs)
    return true;

  uint64_t Cost = Self.Intervals.TimedEvents * Self.Times->EventNs;
  uint64_t Running =
      lessOrZero(Now, Self.Record->StartNs + Self.Record->IdleNs +
                          Self.Record->OverheadNs);
  uint64_t Budget = FreeTimingNs + Running / TimingPartOfRunning;
  if (Cost < Budget)
    return false;
  if (IsShort(64, 5000))
    return true;
  if (Cost < 2 * Budget)
    return false;
  // By number and not by their mean, which one preemption would decide.
  bool IsShortElsewhere = Subject.FinishedCalls >= 16 &&
                          Subject.LongCalls < Subject.FinishedCalls / 4;
  return IsShort(64, LongCallNs) || IsShort(IsShortElsewhere ? 1 : 4, 5000) ||
         (Callee.TimedCalls == 0 && (IsShortElsewhere || Callee.IsRecursive));
}

void beginTimedCall(TimeThread &Self, Node &Callee, uint64_t Now) {
  PPPROFILER_ASSERT(!Callee.IsHot && Callee.Subject);
  Self.Intervals.TimedEvents += Callee.TimedCalls ? 2 : EventsToStopTiming;
  Callee.TimedCalls += 1;
  Callee.Record->TimedCalls += 1;
  if (!Callee.IsRecursive)
    Callee.EnteredNs = Now;
  Callee.ExcludedAtEntryNs = Self.Intervals.ExcludedNs;
}

static unsigned bucketOf(uint64_t Nanoseconds) {
  if (Nanoseconds < format::bucketStartNs(0))
    return 0;
  unsigned Shift = 61 - __builtin_clzll(Nanoseconds);
  unsigned Bucket = (Shift - 4) * 4 + (Nanoseconds >> Shift & 3);
  return min(Bucket, format::DurationBuckets - 1);
}

static void addDurations(TimeThread &Self, Function &Subject) {
  Uninterrupted Guard;
  if (!Guard)
    return;
  {
    ProcessLock Lock(Self.process());
    if (!Subject.Durations) {
      RecordBuilder<format::DurationsRecord> Record(Self.recording().File);
      if (Record) {
        Record->Function = Subject.Id;
        Subject.Durations = Record.publish(format::Tag::Durations);
      }
    }
  }
  accountOverhead(Self);
}

void finishTimedCall(TimeThread &Self, Node &Callee, uint64_t Now) {
  if (Callee.EnteredNs == 0 || Now < Callee.EnteredNs)
    return;
  // A first call makes the paths below it, which can take far longer.
  uint64_t RuntimesNs = Self.Intervals.ExcludedNs - Callee.ExcludedAtEntryNs;
  uint64_t Length = lessOrZero(Now - Callee.EnteredNs, RuntimesNs);
  Function &Subject = *Callee.Subject;
  Callee.FinishedNs += Length;
  // Some of the runtime's time stays in the length, as the caches are cold.
  Subject.LongCalls += Length >= max(LongCallNs, RuntimesNs);
  Subject.FinishedCalls += 1;
  if (Callee.EnteredNs < Self.recording().Record->StartNs)
    return;
  Callee.Record->LongestNs = max(Callee.Record->LongestNs, Length);
  if (!Subject.Durations && !Self.recording().File.isNearlyFull() &&
      isUnderSizeCap(Self))
    addDurations(Self, Subject);
  if (Subject.Durations)
    __atomic_add_fetch(&Subject.Durations->Buckets[bucketOf(Length)], 1,
                       __ATOMIC_RELAXED);
}

} // namespace ppprofiler::rt
