// What profile mode keeps for each thread. Only that thread and its signal
// handlers change it.

#ifndef PPPROFILER_RECORDERS_TREE_TREETHREAD_H
#define PPPROFILER_RECORDERS_TREE_TREETHREAD_H

#include "Blocks.h"
#include "FlatBlocks.h"
#include "Handover.h"
#include "LockWaits.h"
#include "core/Thread.h"
#include "os/CpuTimer.h"

namespace ppprofiler::rt {

/// What the threads of one recording share.
struct TreeState {
  /// A fiber has moved between threads. Probes can no longer trust that their
  /// block is their own thread's, so they all call out.
  bool BlocksMigrate;
  /// The cost of one timed entry or exit.
  uint64_t EventNs;
  /// A forked child keeps this, to know the blocks that its functions run in.
  BlockMap Map;
  Handovers Handed;
  LockTable Locks;
};

/// A sleep that a sample found, and whose path it did not know.
struct UnplacedSleep {
  /// The caller that has it meanwhile, if flat code gave it to one.
  format::ShareRecord *Charged;
  uint64_t Ns;
  uint64_t FoundAtCoarseNs;
};

struct SamplerState {
  os::CpuTimer Timer;
  bool HasStarted;
  /// The thread has a hot node, and has asked for samples from then on.
  bool HasTried;
  /// The node of the last sample of flat code.
  Node *LastSeen;
  UnplacedSleep Unplaced;
  /// Null until flat code is sampled.
  struct StackWalk *Walk;
  /// A sample is being taken, while Uninterrupted.
  bool IsSampling;
  /// As of the last sample.
  uint64_t WallNs;
  uint64_t CpuNs;
  uint64_t CoarseNs;
  uint64_t Sleeps;
  /// Charged as waiting since then.
  uint64_t WaitedNs;
};

struct Edge;

struct TreeThread : Thread {
  /// The fast path may serve the thread while this is the recording's.
  uint32_t FastEpoch;
  TreeState *Shared;
  CallTree Tree;
  /// Stands for the code that calls the thread's first functions.
  Block *Root;
  /// What is left of the last record that holds blocks, and the sum of all.
  struct StorageRun {
    uintptr_t Next;
    uintptr_t End;
    uint64_t Taken;
  } Storage;
  /// These three change under the ProcessLock, as other threads walk them.
  Block *NewestBlock;
  Edge *Unwatched;
  /// Where the thread was when recording stopped.
  Block *StoppedIn;
  /// The position that the runtime last gave the thread. Only this can be
  /// trusted once blocks migrate, as a fiber stores into its first thread's.
  abi2::Slot *Tracked;
  SamplerState Sampler;
  FlatState Flat;
  LockWaiter Waiter;
  SpawnState Spawn;

  void moveTo(abi2::Slot &Next) { *Position = Tracked = &Next; }

  bool addToIndex(PairKey &Entry) {
    return Tree.Index.insert(Entry,
                             [&](size_t Size) { return allocateMemory(Size); });
  }
};

} // namespace ppprofiler::rt

#endif
