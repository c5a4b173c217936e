// What a SampleSource holds and does on Linux.
//
//   start ---> None ---hurry---> PerfEvents ---refused---> Timer
//                \------------hurry, refused--------------/
//
// A thread also gives up its events if it switches so often that they are dear.
//
// The timer exists throughout. Until it is the source, it fires once after 4 ms
// and then ten times a second, which revives an event whose last signal was
// lost.

#ifndef PPPROFILER_OS_LINUX_SOURCESTATE_H
#define PPPROFILER_OS_LINUX_SOURCESTATE_H

#include "PerfEvent.h"
#include "Quota.h"
#include "SwitchWatch.h"
#include "UserTimer.h"
#include "layout/FileFormat.h"
#include "os/Sample.h"

namespace ppprofiler::rt::os {

/// Signals must be held for every function that changes it.
class SourceState {
public:
  bool start();
  void hurry();
  void sampleFaults();
  void stop();
  bool isRunning() const { return IsRunning; }

  /// Whether a fork has left it behind.
  bool isInherited() const { return Generation != Quota::generation(); }
  bool belongsToCaller() const;

  /// These run the callback for the samples that are due.
  void onTimer(uint64_t Intervals, const Registers &Interrupted);
  void onEvents(const Registers &Interrupted);

  void countEventSignal() { --OwedSignals; }
  /// If an event's signal did not fit into the queue, turns to the timer, whose
  /// signal always does.
  bool giveUpIfSignalWasLost();

  /// Whether its signal is the one that pthread_cancel takes.
  bool isProvisional() const { return IsProvisional; }
  void moveToLastingSignal();

  /// No sample comes between these. The second does nothing if the thread's
  /// signal stack is too small.
  void pause();
  void resume();

  format::SampleSource Kind = format::SampleSource::None;
  /// Our signal stack, which the next thread takes over.
  char *Stack = nullptr;

private:
  /// Keeps stop() on another thread out of a change. It is never held while the
  /// callback runs, which may wait for the thread that calls stop().
  class Guard;

  bool createTimer();
  void arm(SampleSchedule::Turn Which = SampleSchedule::Turn::First);
  bool openEvent(PerfEvent::Counts What, SampleSchedule::Turn Which);
  void openTimeEvent(SampleSchedule::Turn Which);
  void closeEvents();
  void turnToTimer();
  bool takeTime(Sample &Next, uint64_t NowNs);
  bool takeFault(Sample &Next, uint64_t NowNs);
  bool renewEvents(uint64_t NowNs);

  uint32_t Lock = 0;
  uint32_t Generation = 0;
  int Tid = 0;
  int Signal = 0;
  bool IsRunning = false;
  bool IsPaused = false;
  bool IsProvisional = false;
  bool HasCalledLeisurely = false;
  bool WantsFaults = false;
  /// While IsProvisional: the thread's processor time at the timer's last
  /// sample, or at the start of the batch.
  uint64_t LastCpuNs = 0;
  /// What the event on time had counted at its last sample.
  uint64_t LastCountNs = 0;
  uint64_t TimerIntervalNs = 0;
  /// The samples taken from the events, less the signals that came from them.
  int64_t OwedSignals = 0;
  /// The samples of time that fell due while the last ones were handled.
  uint32_t DueInHandler = 0;
  Quota Share;
  UserTimer Timer;
  PerfEvent TimeEvent;
  PerfEvent FaultEvent;
  SampleSchedule Schedule;
  SwitchWatch Switches;
};

/// What all sources share.
struct SourceSettings {
  SampleCallback OnSample;
  void (*OnGap)();
  SamplingChoice Choice;
};
extern SourceSettings AllSources;

} // namespace ppprofiler::rt::os

#endif
