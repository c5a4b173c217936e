// What instrumented code may tell or ask the runtime, in every probe ABI. A
// number keeps its meaning, and a runtime ignores those that it does not know.

#ifndef PPPROFILER_EXTENSION_ABI_REQUEST_H
#define PPPROFILER_EXTENSION_ABI_REQUEST_H

#include <stdint.h>

namespace ppprofiler::abi {

enum class Request : uint32_t {
  // The requests of ppprofiler.h, which repeats their numbers.
  Start = 1,
  Stop = 2,
  Reset = 3,
  /// Answers 1 if the file was written.
  Snapshot = 4,
  /// These two answer with the context that the function is then in.
  RegionBegin = 5,
  RegionEnd = 6,

  /// Before a call that may block. The answer, unless zero, goes to WaitEnd.
  WaitBegin = 16,
  WaitEnd = 17,
  /// Before a call that leaves open calls with no exit, such as longjmp.
  Jump = 18,
  Abort = 19,
  ImmediateExit = 20,
  Exec = 21,
  ExecFailed = 22,
  /// Before a system call filter is installed. Argument 1 is strict mode.
  Sandbox = 23,
  ThreadRenamed = 24,
  /// After a call that may have switched stacks, or returned a second time.
  Switched = 25,
  /// After pthread_cancel.
  Cancelled = 26,
  /// ABI 1 only: answers with the current context, or zero.
  CurrentContext = 27,
  /// Before mlockall.
  LockMemory = 28,
  /// After setrlimit.
  LimitChanged = 29,
  /// Before the thread is forbidden to read the cycle counter.
  ForbidCycleCounter = 30,
  /// Before and after sigaltstack.
  SignalStackChanging = 31,
  SignalStackChanged = 32,
  /// After a call that may have made a process and run no fork handler.
  Forked = 34,
  /// WaitBegin and WaitEnd, for the lock or condition variable at the argument.
  LockWaitBegin = 35,
  LockWaitEnd = 36,
  /// Before it is unlocked, if another thread may be waiting.
  Release = 37,
  /// Around the start of a thread, whose handle goes to the argument.
  Spawning = 38,
  Spawned = 39,
  /// Before a function, the argument, is given to a pool of threads.
  HandOver = 40,
  /// Release, before any signal of a condition variable.
  Signal = 41,
  /// After a mutex was locked that seemed free, but may have been waited for.
  LockWaitFound = 42,
};

/// In ABI 2, such a request's answer is the function's new block, or null.
constexpr bool changesContext(Request Kind) {
  return Kind == Request::Start || Kind == Request::RegionBegin ||
         Kind == Request::RegionEnd;
}

} // namespace ppprofiler::abi

#endif
