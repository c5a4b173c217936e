// A timer that interrupts one thread as it uses processor time. It never wakes
// a thread that waits, takes no signal that the program can use, and runs its
// callback only on a signal stack with room for it.
//
// On Windows it goes by the wall clock, and its callback runs on another
// thread, with the thread-local variables of the one that is suspended.

#ifndef PPPROFILER_OS_CPUTIMER_H
#define PPPROFILER_OS_CPUTIMER_H

#include "arch/Registers.h"

namespace ppprofiler::rt::os {

using arch::Registers;

/// All zero bytes is a stopped timer. One that was started is never destroyed,
/// as the program may have learnt where its stack is.
class CpuTimer {
public:
  /// Runs on the interrupted thread, with all signals blocked.
  using Callback = void (*)(const Registers &Interrupted);
  /// The stack that a Callback may use.
  static constexpr uintptr_t CallbackStack = 3584;

  /// Sets what is called, perhaps in a signal handler, when a running timer has
  /// missed samples.
  static void setGapHandler(void (*Handler)());

  /// For the calling thread, with signals held, and no two at once. All timers
  /// share one callback. Fails if the program might need the timer for itself.
  /// The first sample comes late, so a short run has none.
  bool start(Callback OnSample);
  /// Has the first sample come at once.
  static void hurry();
  /// Any thread may call it.
  void stop();

  bool isRunning() const { return IdPlusOne != 0; }

  /// Whether more are running than a limit that was lowered allows.
  static bool areTooMany();

  // The rest concerns the calling thread's timer, if it has one.

  /// Cheap. Call it now and then: the program's first pthread_cancel can take
  /// the signal away, if no sample came since its first pthread_create.
  static void reclaimSignal();

  /// Between these, the thread's signal stack is what the program made it, and
  /// no sample comes.
  static void suspend();
  static void resume();
  static bool isOwnStack(const void *Start);

private:
  friend struct TimerSignalHandler;

  static CpuTimer *ofThisThread();
  int create();
  bool arm(long DelayNs) const;
  bool armIfSafe();
  void moveToLastingSignal();

  int IdPlusOne = 0;
  int Tid = 0;
  /// Tells the timers of this process from those that a fork left behind.
  uint32_t Generation = 0;
  /// Its signal is the one that pthread_cancel takes.
  bool IsProvisional = false;
  bool IsHurried = false;
  /// While it is: the thread's processor time at the last signal.
  uint64_t LastCpuNs = 0;
  /// The signal stack of a thread that has none of its own.
  char *Stack = nullptr;
};

} // namespace ppprofiler::rt::os

#endif
