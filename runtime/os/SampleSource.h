// Interrupts one thread as it runs user code. It never interrupts a system
// call, takes no signal that the program can use, and runs its callback only on
// a signal stack with room for it.
//
// On Windows it goes by the wall clock, and its callback runs on another
// thread, with the thread-local variables of the one that is suspended.

#ifndef PPPROFILER_OS_SAMPLESOURCE_H
#define PPPROFILER_OS_SAMPLESOURCE_H

#include "Sample.h"
#include "layout/FileFormat.h"

#ifdef _WIN32
#include "windows/SourceState.h"
#else
#include "linux/SourceState.h"
#endif

namespace ppprofiler::rt::os {

/// All zero bytes is a stopped source. One that was started is never destroyed,
/// as the program may have learnt where its stack is. Another thread may start
/// it again once the first is gone, and goes on at the rate that it reached.
class SampleSource {
public:
  using Callback = SampleCallback;
  /// The stack that a Callback may use.
  static constexpr uintptr_t CallbackStack = 3584;

  /// Sets what is called, perhaps in a signal handler, when a running source
  /// has missed samples.
  static void setGapHandler(void (*Handler)());

  /// For the calling thread, with signals held, and no two at once. All sources
  /// share one callback and choice. Fails if sampling is off, or the program
  /// might need the timer for itself.
  ///
  /// Until hurry(), the only sample is a Leisurely one, after 4 ms of user time
  /// and up to a tick more.
  bool start(Callback OnSample, SamplingChoice Choice);

  // Call these two on the source's own thread, with signals held, perhaps from
  // the callback. Repeating one does nothing.

  /// Begins the samples of time. It sleeps for an RCU grace period, 10 ms or
  /// more, if no process of the system had a perf event in the last second. In
  /// a process with threads it also sleeps for some 50 microseconds, here and
  /// after every few dozen samples.
  void hurry();
  /// Begins the samples of page faults, if kind() is PerfEvents.
  void sampleFaults();

  /// Any thread may call it, with signals held.
  void stop();

  /// Has every source stop at its next sample, for good. Any thread may call
  /// it.
  static void stopAll();

  bool isRunning() const { return State.isRunning(); }
  /// None until hurry() has succeeded. PerfEvents turn into Timer if the kernel
  /// refuses a later event, or if the thread switches so often that they are
  /// dear.
  format::SampleSource kind() const { return State.Kind; }

  // The rest concerns the calling thread's source, if it has one.

  /// Cheap. Call it now and then: the program's first pthread_cancel can take
  /// the signal away, if no sample came since its first pthread_create.
  static void reclaimSignal();

  /// Call it with the mask that the exec will have. A program that has blocked
  /// the signal by a raw system call would otherwise leave a sample pending for
  /// the next program, which has no handler for it.
  static void prepareForExec();

private:
  SourceState State;
};

} // namespace ppprofiler::rt::os

#endif
