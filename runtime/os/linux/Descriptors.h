// Opening a descriptor where the program cannot notice. A new descriptor takes
// the lowest free number. Another thread may count on getting that number, may
// close it or dup2 onto it, or may fork and hand it to a child. So in a process
// with threads, the work is done by a short-lived thread with a table of its
// own, while the caller waits.

#ifndef PPPROFILER_OS_LINUX_DESCRIPTORS_H
#define PPPROFILER_OS_LINUX_DESCRIPTORS_H

#include "support/Result.h"

namespace ppprofiler::rt::os {

/// Runs Work in a new thread that has no descriptor, and returns its result.
/// Work gets 512 bytes of stack, and the caller's thread-local variables.
Result runInBareThread(Result (*Work)(void *), void *Argument);

/// Libc's word that the process never had a second thread. False if in doubt.
bool hasNeverHadThreads();

/// Work must close what it opens. Signals must be held.
template <typename Function> Result withOwnDescriptors(Function Work) {
  if (hasNeverHadThreads())
    if (Result Outcome = Work(); Outcome != -EMFILE)
      return Outcome;
  return runInBareThread(
      [](void *Erased) { return (*static_cast<Function *>(Erased))(); }, &Work);
}

} // namespace ppprofiler::rt::os

#endif
