// What the sources of one process may take of two things that all processes of
// a user share with each other: places in the queue of signals, and locked
// memory. Most of both is left to the program.

#ifndef PPPROFILER_OS_LINUX_QUOTA_H
#define PPPROFILER_OS_LINUX_QUOTA_H

#include <stdint.h>

namespace ppprofiler::rt::os {

/// One source's part. All zero bytes holds nothing.
class Quota {
public:
  /// Call it before any other function, and not on two threads at once. Returns
  /// generation(), or zero on failure.
  static uint32_t begin();
  /// Tells this process from those that it was forked from, whose timers and
  /// events it lacks. Zero in a child that has not called begin().
  static uint32_t generation();

  /// Holds this much in all from now on, if the present limits allow it, and
  /// otherwise changes nothing.
  bool hold(uint32_t WantedSignals, uint32_t WantedBytes);
  /// Holds no more than this from now on.
  void reduceTo(uint32_t KeptSignals);

private:
  void set(uint32_t NewSignals, uint32_t NewBytes);

  uint32_t Signals = 0;
  uint32_t LockedBytes = 0;
};

} // namespace ppprofiler::rt::os

#endif
