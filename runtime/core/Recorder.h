// What a mode does with a program's calls. One recorder is chosen as the
// program starts, and nothing outside it asks which.
//
// Recorders are static objects with constant initialisers. No function is pure,
// as that would need the C++ library; each does nothing unless overridden.

#ifndef PPPROFILER_CORE_RECORDER_H
#define PPPROFILER_CORE_RECORDER_H

#include "abi/ProbeAbi.h"
#include "layout/CountRecords.h"

namespace ppprofiler::rt {

struct Code;
struct Function;
struct Module;
struct Process;
struct Thread;

/// A probe that has called out.
struct Probe {
  Code &Running;
  const abi::Event &What;
  /// In the probe's function.
  uintptr_t Address;
  uintptr_t FrameAddress;
};

/// A point in a running function. The block may be one that the recorder never
/// gave out, such as a scratch block.
struct Frame {
  /// Both are null for flat code, which is no part of a path: its request is
  /// made at the thread's position.
  Code *Running;
  abi::BlockHeader *Block;
  uint32_t Scope;
  /// For a request about a lock or a call's time.
  uint32_t Site = 0;
};

/// What a call of the C library may spend its time on.
enum class CallKind : uint8_t {
  /// It does nothing but enter the kernel, and seldom sleeps there: stat, mmap.
  System,
  /// The same, but it may sleep for long: read, poll, pthread_cond_wait.
  Waiting,
  /// It mostly stays in user code, but may sleep or enter the kernel: fwrite,
  /// sem_wait, getaddrinfo.
  Buffered,
};

struct LibraryCall {
  CallKind Kind;
  /// Its address, if a hook tells of the call.
  uintptr_t Callee;
  /// If its call site does: that, with no block.
  Frame Caller = {nullptr, nullptr, 0};
};

/// A call that waits for a lock, a condition variable, a semaphore or a futex,
/// or that ends such waits.
struct LockUse {
  uintptr_t Lock;
  format::WaitKind Kind;
  /// The call's site, if that tells of it.
  const Frame *Told = nullptr;
};

enum class BlockKind : uint8_t {
  Allocated,
  /// The same, by code of the C or C++ library.
  AllocatedByLibrary,
  Mapped,
};
inline constexpr unsigned BlockKindCount = 3;

/// A call on one path, as the owner of one kind of the heap's blocks.
struct HeapOwner {
  format::HeapRecord *Record;
  BlockKind Kind;
  /// For the heap's own use; zero at first.
  uint32_t Number;
  /// In Recording::HeapOwners.
  const HeapOwner *Next = nullptr;
};

class Recorder {
public:
  /// For abi::Unit::Handler: an entry with the recorder's own fast path, or
  /// null for the general one.
  using Handler = void (*)();
  virtual Handler handler() const { return nullptr; }

  // A recording. These are called with the ProcessLock.

  /// Opens Recording::File and writes the process's record. A forked child gets
  /// here again, and must drop what the recorder holds of its parent's.
  virtual bool beginRecording(Process &) { return false; }
  /// In a forked child, calls Mapping::replaceWithZeros. Forking, which may be
  /// null, is the parent's thread.
  virtual void leaveFile(Process &P, Thread *Forking);
  /// After the clock has stopped, and before it starts again.
  virtual void pause(Process &) {}
  virtual void unpause(Process &) {}
  /// After the counts and times in the file's records have been cleared.
  virtual void reset(Process &) {}
  /// The module may lie where an unloaded one did.
  virtual void noteLoad(Process &, const Module &) {}
  /// Before the file is copied, or left to a reader.
  virtual void flush(Process &) {}
  /// The last chance to make system calls.
  virtual void prepareForSandbox(Process &) {}
  /// The last chance to read the cycle counter.
  virtual void giveUpCycleCounter(Process &) {}

  // A thread's life. These are called on that thread, with the ProcessLock.

  struct ThreadOrigin {
    /// The node that started the thread.
    format::Id Node = 0;
    /// The recorder may yet change it in the thread's record.
    bool IsGuess = false;
  };
  /// Asked once, before the thread has any state.
  virtual ThreadOrigin originOfThisThread(Process &) { return {}; }
  /// A zeroed object of the recorder's own subclass, from allocateThread().
  virtual Thread *makeThread(Process &) { return nullptr; }
  /// Self may have served an ended thread. Sets its position, unless it goes on
  /// from a fork. False if there is no room.
  virtual bool beginThread(Thread & /*Self*/) { return false; }
  /// Leaves all open calls. Later destructors may still make new ones.
  virtual void endThread(Thread & /*Self*/) {}

  // Events. A signal handler may interrupt any of them with events of its own.

  /// Never while recording is stopped. ReturnAddress is zero for a function
  /// that was handed its slot. Gives the function's block; null if there is no
  /// room.
  virtual abi::BlockHeader *enter(Thread &, const Probe &, abi::Slot & /*From*/,
                                  uintptr_t /*ReturnAddress*/) {
    return nullptr;
  }
  /// For flat code, even while recording is stopped. Gives the end of its
  /// counters; null if the mode does not see such code, or there is no room.
  virtual void *enterFlat(Thread &, const Probe &) { return nullptr; }
  virtual void countTarget(Thread &, const Probe &, void * /*Block*/,
                           uintptr_t /*Address*/) {}
  /// Gives the block to go on with.
  virtual abi::BlockHeader *step(Thread &, const Probe &,
                                 abi::BlockHeader &Block) {
    return &Block;
  }
  /// In a forked child that has no profile yet, in place of a step that only
  /// leaves scopes. The thread is still the parent's.
  virtual void skip(Thread &, const abi::Event &, abi::BlockHeader &) {}

  // These three give the function's new block, or null if it keeps its own.

  virtual abi::BlockHeader *beginRegion(Thread &, Frame, Function &) {
    return nullptr;
  }
  virtual abi::BlockHeader *endRegion(Thread &, Frame) { return nullptr; }
  /// The thread is in this frame now, whatever its position says: it has
  /// jumped, switched stacks or started recording.
  virtual abi::BlockHeader *resume(Thread &, Frame) { return nullptr; }

  /// The innermost that the program has begun itself; null if none is open.
  virtual Function *openRegion(Thread &, Frame) { return nullptr; }

  /// Brings the thread's times up to the present.
  virtual void checkpoint(Thread &) {}
  /// Around a call of the C library, from any module. An answer other than zero
  /// goes to endCall. These nest, and an end may never come.
  virtual uint64_t beginCall(Thread &, const LibraryCall &) { return 0; }
  virtual void endCall(Thread &, const LibraryCall &, uint64_t /*Begun*/) {}
  /// Around a call that has found a lock taken, or waits to be woken. Owner, if
  /// not null, is where the lock keeps its holder's thread id. An end may never
  /// come.
  virtual void beginLockWait(Thread &, const LockUse &, const int * /*Owner*/) {
  }
  virtual void endLockWait(Thread &, bool /*HasFailed*/) {}
  // These two are needed only if core/Awaited.h says that a thread may wait.

  /// After the thread has got the lock with no wait.
  virtual void takeLock(Thread &, const LockUse &) {}
  /// Before it unlocks, signals or posts, in a way that lets a sleeper go on.
  virtual void release(Thread &, const LockUse &) {}
  /// A request of the thread's has needed nothing, so the next may be quicker.
  virtual void skipRequest(Thread &) {}

  /// Around the start of another thread, whose handle is written to Place.
  virtual void beginSpawn(Thread &, uintptr_t /*Place*/) {}
  virtual void endSpawn(Thread &, uintptr_t /*Handle*/) {}
  virtual void handOver(Thread &, uintptr_t /*Function*/) {}

  /// Where the thread's allocation is counted; null if nowhere.
  /// Asking is null in a hook, and else the function that has made a request.
  virtual HeapOwner *heapOwner(Thread &, BlockKind, const Frame * /*Asking*/) {
    return nullptr;
  }
  /// Around the first use of the file, some code or a thread, whose time is no
  /// function's. Self is null before the thread is known, and after a failure.
  virtual void beginSetup(Thread * /*Self*/) {}
  virtual void endSetup(Thread * /*Self*/) {}

protected:
  ~Recorder() = default;
};

} // namespace ppprofiler::rt

#endif
