// What the runtime keeps for each thread.

#ifndef PPPROFILER_PROCESS_THREAD_H
#define PPPROFILER_PROCESS_THREAD_H

#include "Catalog.h"
#include "events/CallStack.h"
#include "platform/CpuTimer.h"
#include "tree/CallTree.h"

namespace ppprofiler::rt {

struct SamplerState {
  CpuTimer Timer;
  bool HasTried;
  /// As of the last sample.
  uint64_t WallNs;
  uint64_t CpuNs;
  uint64_t CoarseNs;
  long Sleeps;
  /// Charged as waiting since then.
  uint64_t WaitedNs;
};

/// All but its place in the lists belongs to the thread that it stands for.
struct Thread {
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
  CallStack Stack;
  TraceBlock *Block;
  uint64_t BlocksBegun;
  /// The calls that were open at a reset, until the thread's next event.
  TraceBlock *Restart;
  uint64_t MarkAtRestart;
  CallTree Tree;
  SamplerState Sampler;

  // Both give zeroed space that no other thread's shares a cache line with, or
  // null. Call them while Uninterrupted.

  /// In the file. A later allocation is at a greater address.
  char *allocate(uint64_t Size);
  void *allocateMemory(size_t Size);

  bool addToIndex(PairKey &Entry) {
    return Tree.Index.insert(Entry,
                             [&](size_t Size) { return allocateMemory(Size); });
  }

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

struct ThreadLocal {
  /// What the probes read and write. Entries.S relies on its coming first.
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

extern __thread ThreadLocal Local asm("ppprofilerLocal")
    __attribute__((tls_model("initial-exec")));

/// Null if the thread has made no call in this recording.
inline Thread *knownThread() {
  Thread *Self = Local.Self;
  return Self && Self->Generation == recording().Generation ? Self : nullptr;
}

/// The current token of a thread that is in no instrumented function.
abi::Token outermostToken(const Thread &Self);

/// Needs the ProcessLock, and an open recording.
Thread *startThread(const Site *FirstSite);

/// Asks libc to tell us when threads end.
void watchThreadEnds();

/// Brings the name and processor time in the calling thread's record up to
/// date.
void refreshThreadRecord(Thread &Self);

/// The same for another thread.
void refreshOtherThread(Thread &Other);

} // namespace ppprofiler::rt

#endif
