// What the runtime keeps for each thread, whatever the mode. A recorder keeps
// its own in a subclass. None of it is ever freed, as other threads and forked
// children may point into it; an ended thread's is used again.

#ifndef PPPROFILER_CORE_THREAD_H
#define PPPROFILER_CORE_THREAD_H

#include "Awaited.h"
#include "Code.h"
#include "Guests.h"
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
  /// Null if no other thread may take over this one's state.
  ThreadKind *Kind;
  /// Where probes keep the thread's position. It is OwnPosition, except that a
  /// forked child goes on with the one that its running functions know.
  abi::Slot **Position;
  abi::Slot *OwnPosition;
  /// Calls that found no room.
  uint64_t LostCalls;
  format::ThreadRecord *Record;
  /// Its IdleNs when the system was last asked how long it has been runnable.
  uint64_t IdleNsWhenAsked;
  /// By shelf, its tables for flat code; null for one that it has not used.
  void **Cells[MostShelves];
  /// What it runs for a test framework. entry/Tests.cpp keeps this.
  struct {
    /// The region of the test, or of the benchmark's loop.
    Function *Open;
    /// The function or the object that it is the body of.
    uintptr_t Body;
    bool IsObject;
    /// The function of a fixture that began the region, or 0.
    uintptr_t Step;
  } Test;

  Process &process() const { return *Home; }
  Recording &recording() const { return *Current; }

  void noteLostCall();

  // Both give zeroed space that no other thread's shares a cache line with, or
  // null. Call them while Uninterrupted.

  /// In the file. A later allocation is at a greater address.
  char *allocate(uint64_t Size);
  void *allocateMemory(size_t Size);
  template <typename T> T *make(size_t ExtraBytes = 0) {
    return static_cast<T *>(allocateMemory(sizeof(T) + ExtraBytes));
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
  /// What every abi::Unit's gate leads to: Self's position, or while the
  /// thread records nothing, that of a scratch block.
  abi::Slot **Position;
  Thread *Self;
  ScratchBlock *Scratch;
  /// The recording in which the thread could not be given its state.
  uint32_t RefusedGeneration;
  bool IsChanging;
  bool HoldsLock;
  /// Tells the sampler that the time accounts are being written.
  bool IsAccounting;
  /// It uses a table of cells that idle threads share, and so records no more
  /// flat code.
  bool SharesCells;
  QuickTurn Turn;
  Guests Sharers;
  /// By shelf, what the gates of flat code lead to.
  uintptr_t CellShifts[MostShelves];
};

/// The other models of thread-local storage may call malloc.
extern __thread ThreadLocal Local asm("ppprofilerLocal")
    __attribute__((tls_model("initial-exec")));

/// The position of a thread that has made no call. Every probe misses there.
extern abi::Slot *NoPosition;

/// Null if the thread has made no call in this recording.
template <typename Subclass = Thread> Subclass *knownThread() {
  Thread *Self = Local.Self;
  return Self && Self->Generation == Self->recording().Generation
             ? static_cast<Subclass *>(Self)
             : nullptr;
}

/// Needs the ProcessLock, and an open recording.
Thread *startThread(Process &P, const Code *FirstCode);

/// Asks the system to tell us when threads end.
void watchThreadEnds();

} // namespace ppprofiler::rt

#endif
