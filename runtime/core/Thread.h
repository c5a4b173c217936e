// What the runtime keeps for each thread, whatever the mode. A recorder keeps
// its own in a subclass. None of it is ever freed, as other threads and forked
// children may point into it; an ended thread's is used again.

#ifndef PPPROFILER_CORE_THREAD_H
#define PPPROFILER_CORE_THREAD_H

#include "Process.h"

namespace ppprofiler::rt {

/// All but its place in the lists belongs to the thread that it stands for.
struct Thread {
  Process *Home;
  /// Home's, one load nearer.
  Recording *Current;
  uint32_t Generation;
  int Tid;
  Thread *Next;
  Thread *NextEnded;
  /// The same thread in the parent process.
  Thread *ForkedFrom;
  /// Only a thread that starts the same way takes over an ended one's state.
  const Site *FirstSite;
  format::ThreadRecord *Record;
  /// That of the threads that had this state before.
  uint64_t EarlierCpuNs;

  Process &process() const { return *Home; }
  Recording &recording() const { return *Current; }

  // Both give zeroed space that no other thread's shares a cache line with, or
  // null. Call them while Uninterrupted.

  /// In the file. A later allocation is at a greater address.
  char *allocate(uint64_t Size);
  void *allocateMemory(size_t Size);

private:
  struct Chunk {
    char *Next;
    char *End;
    uint64_t Taken;

    template <typename Source> char *take(uint64_t Size, Source Refill);
  };
  Chunk InFile;
  Chunk InMemory;
};

/// For Recorder::makeThread. Null if there is no memory.
template <typename Subclass> Subclass *allocateThread(Process &P) {
  auto *Made = static_cast<Subclass *>(
      P.Memory.allocate(alignUp(sizeof(Subclass), CacheLine)));
  if (Made) {
    Made->Home = &P;
    Made->Current = P.Current;
  }
  return Made;
}

struct ThreadLocal {
  /// The current context, which probes read and write. Entries.S relies on its
  /// coming first.
  union {
    /// Lets the loader set the first value.
    abi::Transition *Initial;
    abi::Token Current;
  };
  Thread *Self;
  bool IsChanging;
  bool HoldsLock;
  /// Tells the sampler that the time accounts are being written.
  bool IsAccounting;
};

/// The other models of thread-local storage may call malloc.
extern __thread ThreadLocal Local asm("ppprofilerLocal")
    __attribute__((tls_model("initial-exec")));

/// The context of a thread that has made no call. Every probe misses there.
extern abi::Transition NoTransitions[];

/// Null if the thread has made no call in this recording.
template <typename Subclass = Thread> Subclass *knownThread() {
  Thread *Self = Local.Self;
  return Self && Self->Generation == Self->recording().Generation
             ? static_cast<Subclass *>(Self)
             : nullptr;
}

/// Needs the ProcessLock, and an open recording.
Thread *startThread(Process &P, const Site *FirstSite);

/// Asks the system to tell us when threads end.
void watchThreadEnds();

/// Brings the name and processor time in the calling thread's record up to
/// date.
void refreshThreadRecord(Thread &Self);

/// The same for another thread.
void refreshOtherThread(Thread &Other);

} // namespace ppprofiler::rt

#endif
