// Adds up the trees of like threads while processes are read, so that memory
// follows the merged size. Threads are alike if no view for people would show
// one and leave out the other.

#ifndef PPPROFILER_TOOLS_ESTIMATE_THREADPOOLS_H
#define PPPROFILER_TOOLS_ESTIMATE_THREADPOOLS_H

#include "model/Profile.h"
#include "llvm/ADT/DenseSet.h"
#include <map>
#include <tuple>

namespace ppprofiler {

class ThreadPools {
public:
  /// Pools only what is added to Growing from now on.
  explicit ThreadPools(Profile &Growing)
      : Growing(Growing), NextThread(Growing.Threads.size()),
        NextProcess(Growing.Processes.size()) {}
  ThreadPools(const ThreadPools &) = delete;
  ThreadPools &operator=(const ThreadPools &) = delete;
  /// Gives each pool's tree to its first thread.
  ~ThreadPools();

  /// Takes the trees of the threads that were added since the last call.
  void collect();

private:
  struct Pool {
    size_t Holder;
    TreeMerger Paths;
  };
  /// The name, whether it is a main thread, how little an idle one ran, and
  /// whether its tree is all that a gate has of it.
  using Likeness = std::tuple<std::string, bool, int, bool>;

  Profile &Growing;
  size_t NextThread;
  size_t NextProcess;
  std::map<Likeness, Pool> Pools;
  llvm::DenseSet<Label> Inlined;
};

} // namespace ppprofiler

#endif
