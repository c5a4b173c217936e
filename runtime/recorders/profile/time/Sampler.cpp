#include "Sampler.h"

#include "Intervals.h"
#include "Locator.h"
#include "core/Control.h"
#include "core/Locks.h"
#include "os/Features.h"
#include "os/Process.h"
#include "recorders/profile/paths/Context.h"

namespace ppprofiler::rt {

using Stage = SamplerState::Stage;

/// Their event costs as much to set up as a hundred faults do, so a thread gets
/// it once it has had about that many.
static void beginSamplingFaults(TimeThread &Self) {
  constexpr uint64_t LeastFaults = 128;
  SamplerState &Own = Self.Sampler;
  if (Own.SamplesFaults ||
      Own.Source.kind() != format::SampleSource::PerfEvents ||
      (!(Self.Record->Flags & format::ThreadMain) &&
       os::threadCounts().Faults < Self.Intervals.Counts.Faults + LeastFaults))
    return;
  Own.SamplesFaults = true;
  Own.Source.sampleFaults();
}

static void beginSampling(TimeThread &Self) {
  SamplerState &Own = Self.Sampler;
  if (Own.Now != Stage::Leisurely)
    return;
  Own.Now = Stage::Sampling;
  Own.Source.hurry();
  Self.Times->HasPerfEvents |=
      Own.Source.kind() == format::SampleSource::PerfEvents;
  if (Own.Source.kind() != format::SampleSource::None)
    Self.Record->Source = Own.Source.kind();
  beginSamplingFaults(Self);
  Own.LastSampleNs = Self.process().Clock.now();
}

/// The time that the sample stands for.
static uint64_t takeWeight(TimeThread &Self, const os::Sample &Taken) {
  SamplerState &Own = Self.Sampler;
  if (Own.Source.kind() != format::SampleSource::Suspension) {
    uint64_t SharedNs = min(Taken.PeriodNs, Own.RepresentingNs);
    Own.RepresentingNs -= SharedNs;
    return Taken.PeriodNs + SharedNs * Own.OthersRepresented;
  }
  uint64_t Since = max(Own.LastSampleNs, Self.recording().Record->StartNs);
  Own.LastSampleNs = Self.process().Clock.now();
  return lessOrZero(Own.LastSampleNs, Since);
}

static void record(TimeThread &Self, const os::Sample &Taken,
                   uint64_t WeightNs) {
  format::TimeRecord *Record = timeRecordOf(
      Self, *Self.Intervals.Owner, locateSample(Self, Taken.Interrupted));
  if (!Record)
    return;
  Record->Samples += WeightNs != 0;
  Record->UserNs += WeightNs;
  addVariance(*Record, WeightNs);
  Record->Faults += Taken.Faults;
  Record->FaultNs += Taken.Faults * Taken.FaultNs;
  uint64_t Now = Self.Record->AccountedNs;
  rememberTime(Self, format::HistoryKind::User, *Record, WeightNs, Now,
               &Taken.Interrupted);
  rememberTime(Self, format::HistoryKind::Fault, *Record,
               Taken.Faults * Taken.FaultNs, Now, &Taken.Interrupted);
}

static void takeSample(TimeThread &Self, const os::Sample &Taken,
                       uint64_t WeightNs) {
  // Walking stacks takes no more than this part of the thread's time.
  constexpr uint64_t PartForWalks = 30;
  SamplerState &Own = Self.Sampler;
  Node &Context = currentSpot(Self).node();
  // So that a run which is killed has its time up to here.
  uint64_t StartNs = account(Self, Context).EndNs;
  setOwner(Self, Context);
  Self.Record->WaitingIn = 0;
  bool IsOfTime = Taken.Why == os::Sample::Cause::Time;
  if (IsOfTime && StartNs < Own.RestUntilNs) {
    Own.SkippedNs += WeightNs;
    return;
  }
  uint64_t OverheadBefore = Self.Record->OverheadNs;
  uint64_t Records = Self.recording().LastId;
  if (IsOfTime) {
    Self.Record->TickNs = Taken.PeriodNs ? Taken.PeriodNs : os::tickNs();
    Self.Record->Source = Own.Source.kind();
    record(Self, Taken, WeightNs + Own.SkippedNs);
    Own.SkippedNs = 0;
  } else if (Taken.Why == os::Sample::Cause::Faults) {
    record(Self, Taken, 0);
  }
  // What is new is slow only once.
  uint64_t EndNs = accountOverhead(Self);
  if (Records == Self.recording().LastId)
    Own.RestUntilNs =
        EndNs + (Self.Record->OverheadNs - OverheadBefore) * PartForWalks;
  beginSampling(Self);
  if (IsOfTime)
    beginSamplingFaults(Self);
  accountOverhead(Self);
}

static void onSample(const os::Sample &Taken) {
  auto *Self = knownThread<TimeThread>();
  if (!Self || os::isSandboxed())
    return;
  Uninterrupted Guard;
  if (!Guard)
    return;
  if (!Local.IsAccounting && hasOutsideRequest(Self->recording()))
    Self->process().ServeOutsideRequest(Taken.Interrupted.ProgramCounter);
  uint64_t WeightNs = takeWeight(*Self, Taken);
  if (Local.IsAccounting || Self->process().Clock.isStopped()) {
    // That time is in no interval. Clearing the flag mends it after a handler
    // has jumped out of the runtime.
    if (os::System.HasSignals)
      Local.IsAccounting = false;
    Self->Sampler.WasIgnored = true;
    // The source would not call again.
    beginSampling(*Self);
    return;
  }
  // After a sample that closed no interval, the open one may hold a long sleep.
  bool IsIntervalOpen = Self->Sampler.WasIgnored;
  Self->Sampler.WasIgnored = false;
  // What has passed up to here, which may be a long sleep, is the program's.
  if (Taken.Why == os::Sample::Cause::Renewing) {
    Self->IsSampling = true;
    Node &Context = currentSpot(*Self).node();
    account(*Self, Context);
    setOwner(*Self, Context);
    Self->IsSampling = false;
    return;
  }
  if (Taken.Why == os::Sample::Cause::Renewed) {
    if (!IsIntervalOpen)
      accountOverhead(*Self);
    return;
  }
  Self->IsSampling = true;
  takeSample(*Self, Taken, WeightNs);
  Self->IsSampling = false;
}

static void startSource(TimeThread &Self) {
  // A vfork child would get a timer that its parent takes for its own.
  if (Self.Sampler.Now != Stage::Unstarted ||
      !Self.process().isRecordingProcess())
    return;
  Self.Sampler.Now = Stage::Leisurely;
  ProcessLock Lock(Self.process());
  if (!os::isSandboxed())
    Self.Sampler.Source.start(onSample, Self.process().Chosen.Sampling);
}

/// Perf events take longer to set up than a thread does to start. Where threads
/// start often, a random few get them at once and stand for the rest, which get
/// them only if they run until their leisurely sample.
static bool beginsAtOnce(TimeThread &Self) {
  constexpr uint64_t FreeStarts = 24;
  constexpr uint64_t TimePerStartNs = 15'000'000;
  constexpr uint64_t UntilLeisurelyNs = 6'000'000;
  if (!Self.Times->HasPerfEvents || Self.Sampler.Now != Stage::Leisurely)
    return true;
  uint64_t Askers =
      __atomic_add_fetch(&Self.Times->Askers, 1, __ATOMIC_RELAXED);
  uint64_t Now = Self.process().Clock.now();
  uint64_t Others =
      Askers / (FreeStarts + lessOrZero(Now, Self.recording().Record->StartNs) /
                                 TimePerStartNs);
  if ((Now * 0x9e3779b97f4a7c15 >> 32) % (Others + 1))
    return false;
  Self.Sampler.OthersRepresented = Others;
  Self.Sampler.RepresentingNs = UntilLeisurelyNs;
  return true;
}

void needSamples(TimeThread &Self) {
  Recording &Now = Self.recording();
  if (!Self.process().isRecordingProcess())
    return;
  startSource(Self);
  if (beginsAtOnce(Self))
    beginSampling(Self);
  Self.Sampler.IsNeeded = Now.NeedsSamples = true;
  if (Now.HasMissedSamples ||
      (Self.Sampler.Now != Stage::Ended && !Self.Sampler.Source.isRunning()))
    Now.noteMissedSamples();
}

void *TimeRecorder::enterFlat(Thread &Any, const Probe &Seen) {
  auto &Self = static_cast<TimeThread &>(Any);
  Accounting Scope;
  account(Self, currentSpot(Self).node());
  void *Counters = FlatRecorder::enterFlat(Self, Seen);
  if (!Self.Sampler.IsNeeded)
    if (Uninterrupted Guard; Guard)
      needSamples(Self);
  accountOverhead(Self);
  return Counters;
}

bool TimeRecorder::beginThread(Thread &Any) {
  auto &Self = static_cast<TimeThread &>(Any);
  IntervalState &Intervals = Self.Intervals;
  Self.Times = &Times;
  Self.Sampler.Now = Stage::Unstarted;
  Self.Sampler.SamplesFaults = false;
  Self.Sampler.RepresentingNs = 0;
  if (!FlatRecorder::beginThread(Self))
    return false;
  if (Self.ForkedFrom)
    inheritRunningCounters(Self);
  if (!Intervals.Outside)
    Intervals.Outside = addRoot(Self, format::NodeOutside);
  if (!Intervals.Outside)
    return false;
  Intervals.Counts = os::threadCounts();
  Intervals.UnclaimedNs = 0;
  setOwner(Self, Self.Tree.Root);
  return true;
}

void TimeRecorder::endThread(Thread &Any) {
  auto &Self = static_cast<TimeThread &>(Any);
  checkpoint(Self);
  setOwner(Self, Self.Tree.Root);
  Self.Record->WaitingIn = 0;
  Self.moveTo(Self.Root->ownSlot());
  // Nothing would stop a source that a later destructor started.
  Self.Sampler.Now = Stage::Ended;
  Self.Sampler.Source.stop();
}

void TimeRecorder::endSetup(Thread *Any) {
  if (auto *Self = static_cast<TimeThread *>(Any)) {
    // A thread that takes over an ended one's record has its hot nodes too.
    if (Self->Sampler.Now == Stage::Unstarted)
      if (Uninterrupted Guard; Guard)
        Self->Sampler.IsNeeded ? needSamples(*Self) : startSource(*Self);
    accountOverhead(*Self);
  }
  signalFence();
  Local.IsAccounting = false;
}

void TimeRecorder::prepareForSandbox(Process &P) {
  forEachThread<TimeThread>(P, [&](TimeThread &Each) {
    if (Each.Sampler.Source.isRunning())
      P.recording().noteMissedSamples();
    Each.Sampler.Source.stop();
  });
}

} // namespace ppprofiler::rt
