// An event on time has a timer of the kernel's, which is set and cancelled each
// time that its thread comes onto a core and leaves it. In a virtual machine
// that can triple the time of threads which do little but wake each other.

#ifndef PPPROFILER_OS_LINUX_SWITCHWATCH_H
#define PPPROFILER_OS_LINUX_SWITCHWATCH_H

#include <stdint.h>

namespace ppprofiler::rt::os {

/// For the calling thread.
class SwitchWatch {
public:
  void begin(uint64_t NowNs);
  /// Whether switches that cost SwitchNs each have lately taken too much both
  /// of this thread's time on a core and, over all threads, of the wall time. A
  /// thread that wakes a thousand times a second delays nobody. It makes system
  /// calls only now and then.
  bool areTooDear(uint64_t NowNs, uint64_t SwitchNs);

private:
  uint64_t SinceNs = 0;
  uint64_t CpuNs = 0;
  uint64_t Switches = 0;
  uint64_t SwitchesOfAll = 0;
  /// What the switches of all have lately cost beyond their part.
  uint64_t ExcessNs = 0;
};

} // namespace ppprofiler::rt::os

#endif
