// Mutual exclusion against signal handlers, and against other threads.

#ifndef PPPROFILER_PROCESS_LOCKS_H
#define PPPROFILER_PROCESS_LOCKS_H

#include <stdint.h>

namespace ppprofiler::rt {

/// Spans any change to the runtime's structures. It holds signals back, so that
/// a handler never finds them half changed, nor jumps out of the change.
class Uninterrupted {
public:
  Uninterrupted();
  ~Uninterrupted();
  Uninterrupted(const Uninterrupted &) = delete;
  Uninterrupted &operator=(const Uninterrupted &) = delete;

  /// False in a handler that ran all the same: that of a fault, or any in a
  /// sandbox. It must change nothing.
  explicit operator bool() const { return Entered; }

private:
  uint64_t OldMask = 0;
  bool Entered;
  bool Masked = false;
};

/// Guards the shared state. Take it only while Uninterrupted. It nests.
class ProcessLock {
public:
  ProcessLock();
  ~ProcessLock();
  ProcessLock(const ProcessLock &) = delete;
  ProcessLock &operator=(const ProcessLock &) = delete;

private:
  bool Outermost;
};

constexpr uint64_t signalBit(int Number) { return uint64_t{1} << (Number - 1); }

} // namespace ppprofiler::rt

#endif
