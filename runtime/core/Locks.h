// Mutual exclusion against signal handlers, and against other threads. The
// order is always Uninterrupted, then ProcessLock: a handler that ran on a
// thread with the lock would wait for it for ever.

#ifndef PPPROFILER_CORE_LOCKS_H
#define PPPROFILER_CORE_LOCKS_H

#include "os/Thread.h"

namespace ppprofiler::rt {

struct Process;

/// Spans any change to the runtime's structures. It holds signals back, so that
/// a handler never finds them half changed, nor jumps out of the change.
class Uninterrupted {
public:
  Uninterrupted();
  ~Uninterrupted();

  /// False in a handler that ran all the same: that of a fault, or any in a
  /// sandbox. It must change nothing.
  explicit operator bool() const { return Entered; }

private:
  struct StackTouched {
    StackTouched();
  } Touched;
  os::SignalsHeld Held;
  bool Entered;
};

/// A lock in one word, which is zero while it is free.
void acquire(uint32_t &Word);
bool tryAcquire(uint32_t &Word, uint64_t PatienceNs);
void release(uint32_t &Word);

/// A lock that is taken while signals are let through. A collector or a
/// debugger may stop its holder, so no thread waits long for it, and none at
/// all once one has. All zero bytes is a free one.
class ImpatientLock {
public:
  bool tryAcquire();
  void release() { rt::release(Word); }

private:
  uint32_t Word;
  bool IsStuck;
};

/// Guards the shared state. Take it only while Uninterrupted. It nests.
class ProcessLock {
public:
  explicit ProcessLock(Process &P);
  ~ProcessLock();
  ProcessLock(const ProcessLock &) = delete;
  ProcessLock &operator=(const ProcessLock &) = delete;

private:
  /// Null if the thread held the lock already.
  uint32_t *Word = nullptr;
};

} // namespace ppprofiler::rt

#endif
