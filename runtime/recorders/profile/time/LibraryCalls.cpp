// Samples see only user code, so the calls of the C library that sleep or enter
// the kernel are bracketed by the clock.

#include "Intervals.h"
#include "Locator.h"
#include "arch/Processor.h"
#include "core/Locks.h"
#include "os/Features.h"
#include "os/Process.h"
#include "recorders/profile/paths/Context.h"

namespace ppprofiler::rt {

using format::HistoryKind;

/// A shorter call cannot have slept, so the system is not asked.
static constexpr uint64_t LeastSleepNs = 4000;
/// With no record at hand, about this much time pays for a walk of the stack.
static constexpr uint64_t UsualPlacingNs = 500'000;
/// Sleep that was found this long before a call began is another's.
static constexpr uint64_t StaleSleepNs = 1'000'000;

/// Null if there is no room, or a signal handler has interrupted the runtime.
static format::TimeRecord *locateCall(TimeThread &Self, const LibraryCall &Call,
                                      const CallKey *Remembered = nullptr) {
  Accounting Scope;
  Node &Context = currentSpot(Self).node();
  account(Self, Context);
  setOwner(Self, Context);
  format::TimeRecord *Record = nullptr;
  if (Uninterrupted Guard; Guard) {
    constexpr unsigned MostWords = 128;
    const uintptr_t *Words[MostWords];
    ReturnAddresses Returns(Remembered ? Remembered->StackDepth : 0, Words,
                            MostWords);
    Location Where = locateCaller(Self, Call.Callee ? nullptr : &Call.Caller,
                                  Remembered ? &Returns : nullptr);
    Where.Library = Call.Callee;
    Record = timeRecordOf(Self, *Self.Intervals.Owner, Where);
    if (Record && Remembered)
      Self.Calls.Known.add(Self, *Remembered, Returns, *Record);
  }
  accountOverhead(Self);
  return Record;
}

uint64_t TimeRecorder::beginCall(Thread &Any, const LibraryCall &Call) {
  auto &Self = static_cast<TimeThread &>(Any);
  Process &P = Self.process();
  // To place a new call takes up to 100,000 instructions, each of which would
  // stop a thread that is single-stepped.
  if (P.Clock.isStopped() || os::isSandboxed() || Local.IsAccounting ||
      (os::System.HasSignals && arch::isSingleStepped()))
    return 0;
  if (Call.Kind == CallKind::Buffered) {
    Self.allowFastPath();
    return os::coarseMonotonicNs();
  }
  CallKey Key = {*Self.Position, Self.Intervals.Owner, Call.Callee, 0};
  if (P.Known.HasFlatCode)
    Key.StackDepth = addressOf(&Key);
  format::TimeRecord *Record = Self.Calls.Known.find(Key);
  if (!Record && Self.Calls.Known.hasRoomFor(Key) &&
      hasRoomBelow(Self, Self.Tree.Root))
    Record = locateCall(Self, Call, &Key);
  uint64_t Now = P.Clock.now();
  if (Self.Intervals.SleepFoundAtNs + StaleSleepNs < Now)
    Self.Intervals.UnclaimedNs = 0;
  Self.Calls.Record = Record;
  Self.Calls.BegunNs = Self.Record->WaitingSinceNs = Now;
  Self.Record->WaitingIn = Record ? Record->Self : 0;
  return Now;
}

/// Takes up to MostNs of the sleep that has been found since the call began.
static uint64_t claimSleep(TimeThread &Self, uint64_t BegunNs,
                           uint64_t MostNs) {
  IntervalState &Own = Self.Intervals;
  uint64_t Claimed =
      Own.SleepFoundAtNs >= BegunNs ? min(Own.UnclaimedNs, MostNs) : 0;
  Own.UnclaimedNs -= Claimed;
  return Claimed;
}

/// Most such calls take a few nanoseconds, and can afford only the coarse
/// clock. So a call that spans a tick is a sample of their time.
static void endBufferedCall(TimeThread &Self, const LibraryCall &Call,
                            uint64_t BegunCoarseNs) {
  uint64_t TicksNs = lessOrZero(os::coarseMonotonicNs(), BegunCoarseNs);
  if (!TicksNs)
    return;
  Accounting Scope;
  uint64_t LongestNs = TicksNs + os::tickNs();
  Interval Closed = accountCall(Self, currentSpot(Self).node(), LongestNs, 0);
  uint64_t BegunNs = lessOrZero(BegunCoarseNs, Self.process().Clock.PausedNs);
  // A sample at the moment of waking may have found the sleep already.
  uint64_t SleptNs =
      claimSleep(Self, BegunNs, max(TicksNs, min(Closed.BlockedNs, LongestNs)));
  // A call that ended inside it has been measured by itself.
  if (Self.Calls.LastEndNs > BegunNs)
    TicksNs = min(TicksNs, lessOrZero(Closed.EndNs, Self.Calls.LastEndNs));
  uint64_t RanNs =
      lessOrZero(TicksNs, SleptNs + Closed.IdleNs - Closed.BlockedNs);
  if (format::TimeRecord *Record =
          SleptNs || RanNs ? locateCall(Self, Call) : nullptr) {
    Record->WaitNs += SleptNs;
    Record->BufferedNs += RanNs;
    rememberTime(Self, HistoryKind::Wait, *Record, SleptNs, Closed.EndNs);
    rememberTime(Self, HistoryKind::Buffered, *Record, RanNs, Closed.EndNs);
    if (SleptNs > Closed.BlockedNs)
      addVariance(*Record, os::tickNs());
  }
}

/// Adds to what short calls have run up, and gives all of that once it is worth
/// placing. So each call has a chance in proportion to its length.
static uint64_t owe(CallState &Calls, uint64_t &OwedNs, uint64_t Ns,
                    uint64_t Now) {
  OwedNs += Ns;
  if (!Ns || OwedNs < max(Calls.WorthPlacingNs, UsualPlacingNs / 2))
    return 0;
  // It varies, so that no pattern of calls stays in step.
  Calls.WorthPlacingNs =
      UsualPlacingNs / 2 + Now * 0x9e3779b97f4a7c15 % UsualPlacingNs;
  uint64_t Due = OwedNs;
  OwedNs = 0;
  return Due;
}

void TimeRecorder::endCall(Thread &Any, const LibraryCall &Call,
                           uint64_t Begun) {
  auto &Self = static_cast<TimeThread &>(Any);
  CallState &Calls = Self.Calls;
  Self.Record->WaitingIn = 0;
  if (Self.process().Clock.isStopped() || os::isSandboxed() ||
      Local.IsAccounting)
    return;
  if (Call.Kind == CallKind::Buffered)
    return endBufferedCall(Self, Call, Begun);

  // Whatever has read the clock since the call began was user code.
  uint64_t InKernelSince =
      max(max(Begun, Calls.LastEndNs), Self.Record->AccountedNs);
  uint64_t Now = Calls.LastEndNs = Self.process().Clock.now();
  uint64_t CallNs = lessOrZero(Now, Begun);
  uint64_t SystemNs = lessOrZero(Now, InKernelSince);
  uint64_t SleptNs = 0;
  if (CallNs >= LeastSleepNs) {
    Accounting Scope;
    Interval Closed =
        accountCall(Self, currentSpot(Self).node(), CallNs, SystemNs);
    SystemNs = lessOrZero(SystemNs, Closed.IdleNs);
    SleptNs = claimSleep(Self, Begun, CallNs);
  } else {
    Self.Intervals.ClaimedSystemNs += SystemNs;
  }

  format::TimeRecord *Record = Calls.BegunNs == Begun ? Calls.Record : nullptr;
  bool IsSampled = !Record && SystemNs + SleptNs < UsualPlacingNs;
  if (IsSampled) {
    SystemNs = owe(Calls, Calls.OwedSystemNs, SystemNs, Now);
    SleptNs = owe(Calls, Calls.OwedWaitNs, SleptNs, Now);
  }
  if (!Record && SystemNs + SleptNs)
    Record = locateCall(Self, Call);
  if (!Record)
    return;
  Record->SystemNs += SystemNs;
  Record->WaitNs += SleptNs;
  if (IsSampled)
    addVariance(*Record, SystemNs + SleptNs);
  Accounting Scope;
  rememberTime(Self, HistoryKind::System, *Record, SystemNs, Now);
  rememberTime(Self, HistoryKind::Wait, *Record, SleptNs, Now);
}

} // namespace ppprofiler::rt
