#include "SourceState.h"

#include "Filter.h"
#include "Internal.h"
#include "SampleSignal.h"
#include "SignalActions.h"
#include "SignalStack.h"
#include "arch/Processor.h"
#include "os/Clock.h"
#include "os/Thread.h"
#include "support/Assert.h"
#include "support/Numbers.h"

namespace ppprofiler::rt::os {

using Source = format::SampleSource;
using Counts = PerfEvent::Counts;
using Turn = SampleSchedule::Turn;

/// Just over a tick of 4 ms, so that a shorter run which one tick happens to
/// hit does not count as long.
static constexpr uint64_t LeisurelyNs = 4'000'001;
static constexpr uint64_t RevivalNs = 100'000'000;
/// More samples than this at once mean that the program had blocked the signal.
static constexpr uint32_t MostOverdue = 8;

SourceSettings AllSources;

class SourceState::Guard {
public:
  explicit Guard(SourceState &Of) : Word(Of.Lock) {
    // Contention is so rare that a waiter is left to wake by itself.
    while (__atomic_exchange_n(&Word, 1, __ATOMIC_ACQUIRE))
      if (!waitOn(Word, 1))
        arch::spinPause();
  }
  ~Guard() { __atomic_store_n(&Word, 0, __ATOMIC_RELEASE); }

private:
  uint32_t &Word;
};

bool SourceState::belongsToCaller() const {
  // A vfork child has its parent's memory, but not its thread id.
  return IsRunning && !isInherited() && Tid == threadId();
}

bool SourceState::createTimer() {
  Signal = claimSampleSignal();
  IsProvisional = Signal == ProvisionalSignal && !isLastingSignalReady();
  LastCpuNs = IsProvisional ? threadCpuNs() : 0;
  return Signal && Timer.create(Tid, Signal);
}

bool SourceState::start() {
  // A thread that ended unseen has not stopped it.
  stop();
  Generation = Quota::begin();
  if (!Generation || hasFilterChanged() || !Share.hold(1, 0))
    return false;
  Tid = threadId();
  if (!createTimer()) {
    Share.reduceTo(0);
    return false;
  }
  Schedule.seed(monotonicNs() + addressOf(this));
  Kind = Source::None;
  OwedSignals = 0;
  HasCalledLeisurely = WantsFaults = false;
  IsRunning = IsPaused = true;
  return true;
}

void SourceState::stop() {
  if (!IsRunning)
    return;
  Guard Locked(*this);
  if (TimeEvent.countUntaken() > MostOverdue)
    AllSources.OnGap();
  IsRunning = false;
  closeEvents();
  Timer.destroy();
  Share.reduceTo(0);
}

void SourceState::closeEvents() {
  OwedSignals += TimeEvent.countUntaken() + FaultEvent.countUntaken();
  TimeEvent.close();
  FaultEvent.close();
  Share.reduceTo(1);
}

bool SourceState::openEvent(Counts What, Turn Which) {
  constexpr uint32_t TimeSignals = 1 + SampleSchedule::MostTimeSamples;
  bool IsTime = What == Counts::TaskClock;
  bool HasBoth = !IsTime || FaultEvent.isOpen();
  if (!Share.hold(TimeSignals + HasBoth * SampleSchedule::MostFaultSamples,
                  (1 + HasBoth) * PerfEvent::ringSize()))
    return false;
  Batch Next = IsTime ? Schedule.nextOfTime(Which, AllSources.Choice.PerSecond)
                      : Schedule.nextOfFaults(Which);
  return (IsTime ? TimeEvent : FaultEvent).open(What, Next, Tid, Signal) == 0;
}

/// Turns to the timer if that fails.
void SourceState::openTimeEvent(Turn Which) {
  PPPROFILER_ASSERT(Kind == Source::PerfEvents);
  LastCountNs = 0;
  LastCpuNs = IsProvisional ? threadCpuNs() : 0;
  if (openEvent(Counts::TaskClock, Which))
    return;
  turnToTimer();
}

void SourceState::turnToTimer() {
  closeEvents();
  Kind = Source::Timer;
  arm();
}

bool SourceState::giveUpIfSignalWasLost() {
  Guard Locked(*this);
  int64_t Untaken = TimeEvent.countUntaken() + FaultEvent.countUntaken();
  if (OwedSignals + Untaken <= 0)
    return false;
  if (IsRunning && !IsPaused && Kind == Source::PerfEvents)
    turnToTimer();
  OwedSignals = 0;
  return true;
}

/// Sets going whatever Kind needs.
void SourceState::arm(Turn Which) {
  if (Kind == Source::Timer) {
    uint32_t PerSecond = AllSources.Choice.PerSecond;
    TimerIntervalNs = max<uint64_t>(PerSecond ? 1'000'000'000 / PerSecond : 0,
                                    max(tickNs(), 1'000'000U));
    if (!Timer.arm(Which == Turn::First ? Schedule.draw(TimerIntervalNs)
                                        : TimerIntervalNs + 1,
                   TimerIntervalNs))
      AllSources.OnGap();
    return;
  }
  Timer.arm(Kind == Source::None ? LeisurelyNs : RevivalNs, RevivalNs);
  if (Kind == Source::PerfEvents) {
    openTimeEvent(Which);
    Switches.begin(monotonicNs());
  }
  if (Kind == Source::PerfEvents && WantsFaults)
    openEvent(Counts::PageFaults, Which);
}

void SourceState::hurry() {
  if (Kind != Source::None || !belongsToCaller())
    return;
  Guard Locked(*this);
  if (!IsRunning)
    return;
  if (hasFilterChanged())
    return AllSources.OnGap();
  Kind = !AllSources.Choice.UsesTimer && PerfEvent::isOffered()
             ? Source::PerfEvents
             : Source::Timer;
  if (Kind == Source::PerfEvents)
    guardSignal(SIGIO, claimOverflowSignal);
  if (!IsPaused)
    arm();
}

void SourceState::sampleFaults() {
  if (WantsFaults || Kind != Source::PerfEvents || !belongsToCaller())
    return;
  Guard Locked(*this);
  WantsFaults = true;
  if (IsRunning && !IsPaused && !hasFilterChanged())
    openEvent(Counts::PageFaults, Turn::First);
}

void SourceState::pause() {
  Guard Locked(*this);
  if (!IsRunning || IsPaused)
    return;
  IsPaused = true;
  Timer.arm(0, 0);
  closeEvents();
  discardSampleSignals(Signal);
  OwedSignals = 0;
}

void SourceState::resume() {
  Guard Locked(*this);
  if (!IsRunning || !IsPaused)
    return;
  SignalStack Now = provideSignalStack();
  if (Now == SignalStack::Unfit || hasFilterChanged())
    return AllSources.OnGap();
  IsPaused = false;
  // Some coroutine libraries set a signal stack for a moment, and keep the
  // frames that a handler leaves on it.
  arm(Now == SignalStack::Ours ? Turn::First : Turn::Later);
}

void SourceState::moveToLastingSignal() {
  Guard Locked(*this);
  if (!IsRunning)
    return;
  // Two of the longest tick.
  constexpr uint64_t LongestGapNs = 20'000'000;
  if (Kind != Source::None && hasLostProvisionalSignal() &&
      threadCpuNs() > LastCpuNs + LastCountNs + LongestGapNs)
    AllSources.OnGap();
  IsProvisional = false;
  closeEvents();
  discardSampleSignals(Signal);
  OwedSignals = 0;
  if (hasFilterChanged() || !createTimer())
    AllSources.OnGap();
  else if (!IsPaused)
    arm();
}

void SourceState::onTimer(uint64_t Intervals, const Registers &Interrupted) {
  if (!IsRunning)
    return;
  if (IsProvisional && Kind != Source::PerfEvents)
    LastCpuNs = threadCpuNs();
  if (Kind == Source::PerfEvents) {
    onEvents(Interrupted);
    // The thread may have blocked the SIGIO that came in a signal's place.
    if (siginfo_t Info; OwedSignals > 0 && !isPending(Signal) &&
                        isPending(SIGIO) && giveUpIfSignalWasLost())
      takePending(SIGIO, Info);
  } else if (Kind == Source::Timer) {
    AllSources.OnSample(
        {Sample::Cause::Time, Interrupted, Intervals * TimerIntervalNs});
  } else if (!HasCalledLeisurely) {
    HasCalledLeisurely = true;
    AllSources.OnSample({Sample::Cause::Leisurely, Interrupted});
  }
}

bool SourceState::takeTime(Sample &Next, uint64_t NowNs) {
  Guard Locked(*this);
  PerfEvent::Record Seen;
  if (!TimeEvent.take(Seen))
    return false;
  const Batch &Of = TimeEvent.batch();
  Schedule.countPeriods(Seen.Count / Of.Period - LastCountNs / Of.Period);
  LastCountNs = Seen.Count;
  ++OwedSignals;
  // If the first period ended in the kernel, its weight is not user time.
  Next.PeriodNs = Seen.Count < 2 * Of.Period ? Of.Weight : Of.Period;
  bool IsPrompt = Seen.ProgramCounter == Next.Interrupted.ProgramCounter &&
                  NowNs - Seen.MonotonicNs < Of.Period;
  if (IsPrompt)
    Schedule.countDelivery(Seen.Count % Of.Period + NowNs - Seen.MonotonicNs);
  return true;
}

bool SourceState::takeFault(Sample &Next, uint64_t NowNs) {
  Guard Locked(*this);
  for (PerfEvent::Record Seen; FaultEvent.take(Seen);) {
    ++OwedSignals;
    Schedule.countFaults(FaultEvent.batch().Weight);
    // Any other came while signals were held, and so is the runtime's own.
    if (Seen.ProgramCounter == Next.Interrupted.ProgramCounter) {
      Next.Faults = FaultEvent.batch().Weight;
      Next.FaultNs = lessOrZero(NowNs, Seen.MonotonicNs);
      return true;
    }
  }
  return false;
}

/// Returns whether there was anything to do.
bool SourceState::renewEvents(uint64_t NowNs) {
  Guard Locked(*this);
  DueInHandler = TimeEvent.countUntaken();
  // A delivery sets a timer and takes two interrupts; a switch only sets one.
  bool IsDear = TimeEvent.isOpen() && !AllSources.Choice.PerSecond &&
                Switches.areTooDear(NowNs, Schedule.meanDeliveryNs() / 3);
  if (!IsDear && !TimeEvent.isSpent() && !FaultEvent.isSpent())
    return false;
  if (hasFilterChanged()) {
    AllSources.OnGap();
    return false;
  }
  if (IsDear) {
    turnToTimer();
    return true;
  }
  if (FaultEvent.isSpent() && !openEvent(Counts::PageFaults, Turn::Later))
    FaultEvent.close();
  if (TimeEvent.isSpent())
    openTimeEvent(Turn::Later);
  return true;
}

void SourceState::onEvents(const Registers &Interrupted) {
  if (!IsRunning || Kind != Source::PerfEvents)
    return;
  uint64_t NowNs = monotonicNs();
  // A slow callback must not keep the thread here by causing the next sample.
  uint32_t Due = 0;
  {
    Guard Locked(*this);
    Due = TimeEvent.countUntaken();
  }
  bool HasCalled = Due != 0;
  for (Sample Next = {Sample::Cause::Faults, Interrupted};
       takeFault(Next, NowNs); HasCalled = true)
    AllSources.OnSample(Next);
  // The program had blocked the signal, so these are seen in the wrong place.
  if (Due > DueInHandler + MostOverdue &&
      !isReleasingSignals(Interrupted.ProgramCounter))
    AllSources.OnGap();
  for (Sample Next = {Sample::Cause::Time, Interrupted};
       Due && takeTime(Next, NowNs); --Due)
    AllSources.OnSample(Next);
  if (!HasCalled)
    AllSources.OnSample({Sample::Cause::Renewing, Interrupted});
  if (renewEvents(NowNs))
    AllSources.OnSample({Sample::Cause::Renewed, Interrupted});
}

} // namespace ppprofiler::rt::os
