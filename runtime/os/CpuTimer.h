// A timer that interrupts one thread as it uses processor time. It never wakes
// a thread that waits, and the program cannot see its signal.

#ifndef PPPROFILER_OS_CPUTIMER_H
#define PPPROFILER_OS_CPUTIMER_H

#include "arch/Registers.h"

namespace ppprofiler::rt::os {

using arch::Registers;

/// All zero bytes is a stopped timer.
class CpuTimer {
public:
  /// Runs on the interrupted thread, with all signals blocked.
  using Callback = void (*)(const Registers &Interrupted);

  /// For the calling thread. All timers share one callback.
  bool start(Callback OnSample);
  /// Any thread may call it.
  void stop();

  /// The first pthread_cancel replaces our handler.
  static void reclaimSignal();

  bool isRunning() const { return IdPlusOne != 0; }

private:
  int IdPlusOne = 0;
};

} // namespace ppprofiler::rt::os

#endif
