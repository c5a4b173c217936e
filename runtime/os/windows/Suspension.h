// Keeps the sampler's suspension of a thread from showing in the counts that
// the program's SuspendThread and ResumeThread return. Those two are redirected
// in each module's import table, to hooks that wait for a sample to end.

#ifndef PPPROFILER_OS_WINDOWS_SUSPENSION_H
#define PPPROFILER_OS_WINDOWS_SUSPENSION_H

#include "Win32.h"

namespace ppprofiler::rt::os {

// All of this is for the sampler's thread.

/// Does nothing unless a module has been loaded since the last call.
void hookSuspensionCalls();

/// Suspends a thread for as long as it exists, unless the program is itself in
/// the middle of suspending or resuming one.
class Suspension {
public:
  explicit Suspension(HANDLE Thread);
  ~Suspension();
  Suspension(const Suspension &) = delete;
  Suspension &operator=(const Suspension &) = delete;

  explicit operator bool() const { return Suspended != nullptr; }

private:
  HANDLE Suspended = nullptr;
};

} // namespace ppprofiler::rt::os

#endif
