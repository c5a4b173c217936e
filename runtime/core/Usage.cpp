#include "Usage.h"

#include "os/Process.h"
#include "os/Thread.h"
#include "os/Usage.h"

namespace ppprofiler::rt {

/// To ask how long a thread was runnable takes some microseconds and a
/// descriptor. Less idle time than this is taken to be blocked.
static constexpr uint64_t LeastIdleToAsk = 100'000;

template <typename Visitor>
static void forEachRunningThread(Process &P, Visitor Visit) {
  for (Thread *Each = P.recording().Threads; Each; Each = Each->Next)
    if (!(Each->Record->Flags & format::ThreadEnded))
      Visit(*Each);
}

static uint64_t systemsCpuNs(const Thread &Any) {
  return &Any == Local.Self ? os::threadCpuNs() : os::threadCpuNs(Any.Tid);
}

static bool askRunnable(Thread &Any, uint64_t &Ns) {
  bool IsKnown = os::readRunnableNs(Any.Tid, Ns);
  if (!IsKnown)
    Any.Record->Flags |= format::ThreadLacksRunnable;
  return IsKnown;
}

/// Leaves out all the time that the thread has been runnable since it was
/// asked.
static void skipRunnable(Thread &Any) {
  if (uint64_t Ns = 0; askRunnable(Any, Ns))
    Any.Record->RunnableOffsetNs = Any.Record->RunnableNs - Ns;
}

void beginUsage(Thread &Self) {
  format::ThreadRecord &Record = *Self.Record;
  uint64_t CpuNs = os::threadCpuNs();
  Record.CpuOffsetNs = Record.CpuNs;
  // A thread that is younger than the last pause or reset has run only since.
  if (Self.process().Clock.isStopped() || Self.recording().HasSkippedTime)
    Record.CpuOffsetNs -= CpuNs;
  else
    Record.StartCpuNs += CpuNs;
  Record.CpuNs = CpuNs + Record.CpuOffsetNs;
  Record.IdleOffsetNs = Record.IdleNs - (Record.AccountedNs - Record.CpuNs);
  Record.AccountedIdleNs = Self.IdleNsWhenAsked = Record.IdleNs;
  Record.RunnableOffsetNs = Record.RunnableNs;
  constexpr uint64_t LongestStartNs = 2'000'000;
  if (CpuNs > LongestStartNs)
    skipRunnable(Self);
}

bool updateCpuTime(Thread &Any, uint64_t Now) {
  format::ThreadRecord &Record = *Any.Record;
  uint64_t CpuNs = Any.process().Clock.isStopped() ? 0 : systemsCpuNs(Any);
  if (!CpuNs)
    return false;
  Record.CpuNs = CpuNs + Record.CpuOffsetNs;
  // The two clocks are not read at one moment.
  Record.IdleNs =
      max(static_cast<int64_t>(Record.IdleNs),
          static_cast<int64_t>(Now - Record.CpuNs + Record.IdleOffsetNs));
  return true;
}

static void updateTimes(Thread &Any) {
  format::ThreadRecord &Record = *Any.Record;
  if (!updateCpuTime(Any, Any.process().Clock.now()) ||
      Record.IdleNs - Any.IdleNsWhenAsked < LeastIdleToAsk)
    return;
  Any.IdleNsWhenAsked = Record.IdleNs;
  if (uint64_t Ns = 0; askRunnable(Any, Ns))
    Record.RunnableNs = min(Ns + Record.RunnableOffsetNs, Record.IdleNs);
}

void updateUsage(Thread &Any) {
  if (os::isSandboxed())
    return;
  if (&Any == Local.Self)
    os::readThreadName(Any.Record->Name);
  else
    os::readThreadName(Any.Tid, Any.Record->Name);
  updateTimes(Any);
  Any.Record->Flags |= format::ThreadSettled;
}

static ProcessTimes systemsTimes() {
  return {os::processCpuNs(), os::processSystemNs()};
}

/// The system's, as they were when recording last stopped, or else are now.
static ProcessTimes timesAsRecorded(const Process &P) {
  return P.Clock.isStopped() ? P.recording().TimesAtStop : systemsTimes();
}

void settleUsage(Process &P, format::ProcessRecord &Record) {
  if (os::isSandboxed())
    return;
  ProcessTimes Times = timesAsRecorded(P);
  const ProcessTimes &Skipped = P.recording().SkippedTimes;
  Record.CpuNs = Times.CpuNs - Skipped.CpuNs;
  Record.SystemNs = min(Times.SystemNs - Skipped.SystemNs, Record.CpuNs);
  Record.Flags |= format::ProcessHasSystemTime;
  Record.PeakResidentBytes = os::peakResidentBytes();
  forEachRunningThread(P, updateUsage);
}

void pauseUsage(Process &P) {
  P.recording().TimesAtStop = systemsTimes();
  forEachRunningThread(P, updateTimes);
}

void unpauseUsage(Process &P, uint64_t PauseNs) {
  Recording &Now = P.recording();
  if (os::isSandboxed())
    return;
  ProcessTimes Times = systemsTimes();
  Now.SkippedTimes.CpuNs += Times.CpuNs - Now.TimesAtStop.CpuNs;
  Now.SkippedTimes.SystemNs += Times.SystemNs - Now.TimesAtStop.SystemNs;
  Now.HasSkippedTime = true;
  forEachRunningThread(P, [&](Thread &Each) {
    format::ThreadRecord &Record = *Each.Record;
    uint64_t RanNs = systemsCpuNs(Each) + Record.CpuOffsetNs - Record.CpuNs;
    Record.CpuOffsetNs -= RanNs;
    if (PauseNs > RanNs + LeastIdleToAsk)
      skipRunnable(Each);
  });
}

void resetUsage(Process &P) {
  Recording &Now = P.recording();
  if (os::isSandboxed())
    return;
  Now.SkippedTimes = timesAsRecorded(P);
  Now.HasSkippedTime = true;
  forEachRunningThread(P, updateTimes);
  for (Thread *Each = Now.Threads; Each; Each = Each->Next) {
    format::ThreadRecord &Record = *Each->Record;
    Record.CpuOffsetNs -= Record.CpuNs;
    Record.RunnableOffsetNs -= Record.RunnableNs;
    Record.IdleOffsetNs = -P.Clock.now();
    Record.CpuNs = Record.StartCpuNs = Record.IdleNs = Record.RunnableNs =
        Record.AccountedIdleNs = Each->IdleNsWhenAsked = 0;
  }
}

} // namespace ppprofiler::rt
