// Trying system calls that an inherited seccomp filter may kill for. A process
// cannot read its filter, and every container has one, so a throw-away child
// makes the calls. This needs nothing else of the runtime: the stub has it too.

#ifndef PPPROFILER_OS_LINUX_TRIAL_H
#define PPPROFILER_OS_LINUX_TRIAL_H

#include "support/Result.h"

namespace ppprofiler::rt::os {

/// Who watches over this process.
struct Supervision {
  bool HasFilter;
  bool HasTracer;

  static Supervision ofThisThread();
};

/// Calls Try(0) to Try(Count - 1) in children that the program cannot notice,
/// and returns a bit for each that a child died of. Count is below 62. Fails if
/// there can be no child, with EINVAL in an emulator that has none of this
/// kind.
Result tryInChildren(unsigned Count, void (*Try)(unsigned));

} // namespace ppprofiler::rt::os

#endif
