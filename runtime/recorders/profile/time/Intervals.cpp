#include "Intervals.h"

#include "core/Locks.h"
#include "core/Usage.h"
#include "os/Features.h"
#include "recorders/profile/paths/Context.h"

namespace ppprofiler::rt {

/// The processor's clock takes a system call, and a thread that leaves its core
/// stays away for long. So only an interval this long is looked into.
static constexpr uint64_t LeastAbsenceNs = 25'000;

Node &ownerOf(TimeThread &Self, Node &Any) {
  if (Any.IsOverflow)
    return *Self.Intervals.Owner;
  Node *Owner = &Any;
  for (; Owner->IsHot || Self.Tree.mayBeBypassed(*Owner, Any);
       Owner = Owner->Parent)
    Owner->IsHot = true;
  return Owner->Subject ? *Owner : *Self.Intervals.Outside;
}

void setOwner(TimeThread &Self, Node &Context) {
  Self.Intervals.Owner = &ownerOf(Self, Context);
  Self.Record->Owner = Self.Intervals.Owner->id();
}

static uint64_t takeElapsed(TimeThread &Self, uint64_t Now) {
  uint64_t Since =
      max(Self.Record->AccountedNs, Self.recording().Record->StartNs);
  Self.Record->AccountedNs = max(Now, Since);
  return lessOrZero(Now, Since);
}

static Interval askSystem(TimeThread &Self, uint64_t Now, uint64_t ElapsedNs) {
  // Less is only the lag between the readings of the two clocks.
  constexpr uint64_t LeastIdleNs = 1000;
  Interval Found = {Now, 0, 0, false};
  format::ThreadRecord &Record = *Self.Record;
  if (!os::System.HasFineCpuClock || !updateCpuTime(Self, Now))
    return Found;
  Found.IdleNs =
      min(lessOrZero(Record.IdleNs, Record.AccountedIdleNs), ElapsedNs);
  Record.AccountedIdleNs = Record.IdleNs;
  if (Found.IdleNs < LeastIdleNs)
    return Found;
  os::ThreadCounts Counts = os::threadCounts();
  os::ThreadCounts &Last = Self.Intervals.Counts;
  Found.BlockedNs = Counts.Sleeps == Last.Sleeps ? 0 : Found.IdleNs;
  Found.WasPreempted = Counts.Preemptions != Last.Preemptions;
  Last.Sleeps = Counts.Sleeps;
  Last.Preemptions = Counts.Preemptions;
  return Found;
}

/// Finds the thread's time on no core since this was last asked, which lies in
/// the last ElapsedNs.
///
/// The scheduler often takes the core in the system calls that this makes, and
/// a tracer always does. That absence lengthens this interval. In the next one
/// it would be the cause of another look, and so on without end.
static Interval lookInto(TimeThread &Self, uint64_t Now, uint64_t &ElapsedNs) {
  Interval Found = askSystem(Self, Now, ElapsedNs);
  Found.EndNs = Self.process().Clock.now();
  uint64_t LookNs = takeElapsed(Self, Found.EndNs);
  if (LookNs < LeastAbsenceNs) {
    Self.Record->OverheadNs += LookNs;
    Self.Intervals.ExcludedNs += LookNs;
  } else {
    ElapsedNs += LookNs;
    Found.IdleNs += LookNs;
    Self.Record->AccountedIdleNs += LookNs;
  }
  return Found;
}

/// Until sampling begins, every call is timed. So the faults of a long interval
/// are its owner's, and so is the system time that no call has claimed.
static void chargeKernelBeforeSamples(TimeThread &Self, Node &Owner,
                                      uint64_t RanNs) {
  constexpr uint64_t LeastRunNs = 500'000;
  if (RanNs < LeastRunNs)
    return;
  IntervalState &Own = Self.Intervals;
  os::ThreadCounts Counts = os::threadCounts();
  uint64_t Faults = lessOrZero(Counts.Faults, Own.Counts.Faults);
  uint64_t SystemNs =
      lessOrZero(min(lessOrZero(Counts.SystemNs, Own.Counts.SystemNs), RanNs),
                 Own.ClaimedSystemNs);
  Own.Counts.Faults = Counts.Faults;
  Own.Counts.SystemNs = Counts.SystemNs;
  if (!Faults)
    return;
  // A sample has held signals already.
  Uninterrupted Guard;
  if (auto *Record = Guard || Self.IsSampling
                         ? timeRecordOf(Self, Owner, {&Owner})
                         : nullptr) {
    Record->Faults += Faults;
    Record->SystemNs += SystemNs;
    Own.ClaimedSystemNs += SystemNs;
  }
}

static Interval charge(TimeThread &Self, Node &Context, uint64_t ElapsedNs,
                       Interval Closed) {
  PPPROFILER_ASSERT(Closed.BlockedNs <= Closed.IdleNs &&
                    Closed.IdleNs <= ElapsedNs);
  IntervalState &Own = Self.Intervals;
  Node &Owner = ownerOf(Self, Context);
  Owner.Record->RegionNs += ElapsedNs;
  Owner.Record->WaitNs += Closed.IdleNs;
  if (Closed.BlockedNs) {
    Owner.Record->BlockedNs += Closed.BlockedNs;
    Own.UnclaimedNs += Closed.BlockedNs;
    Own.SleepFoundAtNs = Closed.EndNs;
  }
  if (Self.Sampler.Now < SamplerState::Stage::Sampling &&
      !Self.Sampler.IsNeeded) {
    uint64_t RanNs = ElapsedNs - Closed.IdleNs;
    chargeKernelBeforeSamples(Self, Owner, RanNs);
    Owner.Record->BeforeSamplesNs += lessOrZero(RanNs, Own.ClaimedSystemNs);
    Own.ClaimedSystemNs = 0;
  }
  rememberClocks(Self,
                 {ElapsedNs - Closed.IdleNs, Closed.BlockedNs,
                  Closed.IdleNs - Closed.BlockedNs},
                 Closed.EndNs);
  return Closed;
}

Interval account(TimeThread &Self, Node &Context, uint64_t CostNs) {
  os::SampleSource::reclaimSignal();
  uint64_t Now = Self.process().Clock.now();
  uint64_t Elapsed = takeElapsed(Self, Now);
  CostNs = min(Elapsed, CostNs);
  Elapsed -= CostNs;
  Self.Record->OverheadNs += CostNs;
  Self.Intervals.ExcludedNs += CostNs;
  Interval Closed = {Now, 0, 0, false};
  if (Elapsed >= LeastAbsenceNs)
    Closed = lookInto(Self, Now, Elapsed);
  return charge(Self, Context, Elapsed, Closed);
}

Interval accountCall(TimeThread &Self, Node &Context, uint64_t CallNs,
                     uint64_t InKernelNs) {
  uint64_t Now = Self.process().Clock.now();
  uint64_t Elapsed = takeElapsed(Self, Now);
  Interval Closed = lookInto(Self, Now, Elapsed);
  if (Closed.WasPreempted)
    Closed.BlockedNs = min(Closed.BlockedNs, CallNs);
  Self.Intervals.ClaimedSystemNs += lessOrZero(InKernelNs, Closed.IdleNs);
  return charge(Self, Context, Elapsed, Closed);
}

uint64_t accountOverhead(TimeThread &Self) {
  uint64_t Now = Self.process().Clock.now();
  uint64_t Elapsed = takeElapsed(Self, Now);
  Interval Closed = {Now, 0, 0, false};
  if (Elapsed >= LeastAbsenceNs)
    Closed = lookInto(Self, Now, Elapsed);
  // The thread would have had to give way to its rivals sooner or later.
  uint64_t WithoutCoreNs = 0;
  if (Node *Owner = Self.Intervals.Owner) {
    WithoutCoreNs = Closed.IdleNs - Closed.BlockedNs;
    Owner->Record->RegionNs += WithoutCoreNs;
    Owner->Record->WaitNs += WithoutCoreNs;
    Self.Record->Recent.RunnableNs += WithoutCoreNs;
  }
  Self.Intervals.ExcludedNs += Elapsed - WithoutCoreNs;
  Self.Record->OverheadNs += Elapsed - Closed.IdleNs;
  return Closed.EndNs;
}

void TimeRecorder::checkpoint(Thread &Any) {
  auto &Self = static_cast<TimeThread &>(Any);
  Accounting Scope;
  Node &Context = currentSpot(Self).node();
  account(Self, Context);
  setOwner(Self, Context);
}

void TimeRecorder::beginSetup(Thread *Any) {
  if (Any)
    checkpoint(*Any);
  Local.IsAccounting = true;
  signalFence();
}

} // namespace ppprofiler::rt
