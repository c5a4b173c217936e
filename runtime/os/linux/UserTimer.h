// A timer on the time that one thread spends in user code. The kernel advances
// that clock only on a tick that interrupts user code, so the signal never
// falls due inside a system call. It takes one place in the queue of signals
// for its whole life, and an exec removes both the timer and its signal.

#ifndef PPPROFILER_OS_LINUX_USERTIMER_H
#define PPPROFILER_OS_LINUX_USERTIMER_H

#include <stdint.h>

namespace ppprofiler::rt::os {

/// All zero bytes is no timer.
class UserTimer {
public:
  /// The kernel's encoding of the calling thread's user time as a clock.
  static constexpr int Clock = ~0U << 3 | 5;

  /// Replaces the timer, and leaves none on failure. Tid is the calling thread.
  bool create(int Tid, int Signal);
  void destroy();
  bool exists() const { return IdPlusOne != 0; }

  /// A delay of zero disarms it.
  bool arm(uint64_t DelayNs, uint64_t IntervalNs) const;

private:
  int IdPlusOne = 0;
};

} // namespace ppprofiler::rt::os

#endif
