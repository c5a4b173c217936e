// What profile mode keeps for each thread. Only that thread and its signal
// handlers change it.

#ifndef PPPROFILER_RECORDERS_TREE_TREETHREAD_H
#define PPPROFILER_RECORDERS_TREE_TREETHREAD_H

#include "CallTree.h"
#include "core/Thread.h"
#include "os/CpuTimer.h"

namespace ppprofiler::rt {

/// What the threads of one recording share.
struct TreeState {
  /// A fiber has moved between threads. Probes can no longer trust that the
  /// current context is their own thread's, so they all call out.
  bool NodesMigrate;
  /// The cost of one timed entry or exit.
  uint64_t EventNs;
};

struct SamplerState {
  os::CpuTimer Timer;
  bool HasTried;
  /// As of the last sample.
  uint64_t WallNs;
  uint64_t CpuNs;
  uint64_t CoarseNs;
  uint64_t Sleeps;
  /// Charged as waiting since then.
  uint64_t WaitedNs;
};

struct TreeThread : Thread {
  TreeState *Shared;
  CallTree Tree;
  SamplerState Sampler;

  bool addToIndex(PairKey &Entry) {
    return Tree.Index.insert(Entry,
                             [&](size_t Size) { return allocateMemory(Size); });
  }
};

} // namespace ppprofiler::rt

#endif
