// A timer that interrupts one thread as it uses processor time.

#ifndef PPPROFILER_PLATFORM_CPUTIMER_H
#define PPPROFILER_PLATFORM_CPUTIMER_H

#include <stdint.h>

namespace ppprofiler::rt {

class CpuTimer {
public:
  /// Runs in a signal handler, with all signals blocked.
  using Callback = void (*)(uintptr_t InterruptedAddress);

  /// For the calling thread. All timers share one callback.
  bool start(Callback OnTick);
  void stop();

  /// The first pthread_cancel replaces our handler.
  static void reclaimSignal();

  bool isRunning() const { return IdPlusOne != 0; }

private:
  int IdPlusOne = 0;
};

} // namespace ppprofiler::rt

#endif
