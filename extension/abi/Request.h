// What instrumented code may tell or ask the runtime.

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
  /// These two answer with the block that the function goes on with.
  RegionBegin = 5,
  RegionEnd = 6,
  /// The argument is the address of their number.
  RegionItems = 7,

  /// RegionBegin, in an object that also makes the request RegionItems.
  CountedRegionBegin,
  /// The argument of these two is a TestEvent: see Tests.h.
  TestRegistered,
  Test,

  /// Around a call that may sleep in the kernel. The first one's answer, unless
  /// zero, goes to the second.
  WaitBegin,
  WaitEnd,
  /// The same for one that mostly stays in user code, such as fwrite. No hook
  /// can
  /// pass on a variadic call, so the second is for printf and its like.
  BufferedBegin,
  VariadicBegin,
  BufferedEnd,
  /// Before a call that leaves open calls with no exit, such as longjmp.
  Jump,
  Abort,
  ImmediateExit,
  Exec,
  ExecFailed,
  /// Before a system call filter is installed. Argument 1 is strict mode.
  Sandbox,
  ThreadRenamed,
  /// After a call that may have switched stacks, or returned a second time.
  Switched,
  /// After pthread_cancel.
  Cancelled,
  /// Before mlockall.
  LockMemory,
  /// After setrlimit.
  LimitChanged,
  /// Before the thread is forbidden to read the cycle counter.
  ForbidCycleCounter,
  /// After a call that may have made a process and run no fork handler.
  Forked,
  /// WaitBegin and WaitEnd, for the lock or condition variable at the argument.
  MutexWaitBegin,
  ReadWaitBegin,
  WriteWaitBegin,
  ConditionWaitBegin,
  LockWaitEnd,
  /// Before it is unlocked, if another thread may be waiting.
  Release,
  /// Around the start of a thread, whose handle goes to the argument.
  Spawning,
  Spawned,
  /// Before a function, the argument, is given to a pool of threads.
  HandOver,
  /// Release, before any signal of a condition variable.
  Signal,
  /// HandOver, for a task of oneTBB's.
  HandOverTask,

  // More requests of ppprofiler.h. Their argument is a PoolBlock.
  PoolAllocated = 64,
  PoolFreed = 65,
};

struct PoolBlock {
  uintptr_t Address;
  uint64_t Size;
};

/// Such a request's answer is the function's new block, or null.
constexpr bool changesContext(Request Kind) {
  return Kind == Request::Start || Kind == Request::RegionBegin ||
         Kind == Request::RegionEnd || Kind == Request::CountedRegionBegin ||
         Kind == Request::Test;
}

} // namespace ppprofiler::abi

#endif
