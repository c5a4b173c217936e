#include "estimate/ThreadPools.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace ppprofiler {

ThreadPools::~ThreadPools() {
  for (auto &[Key, Own] : Pools) {
    assert(Growing.Threads[Own.Holder].Tree.size() == 1 &&
           "the holder gave its own tree to the pool");
    Growing.Threads[Own.Holder].Tree = Own.Paths.take();
  }
}

void ThreadPools::collect() {
  assert(NextThread <= Growing.Threads.size() &&
         NextProcess <= Growing.Processes.size() && "the profile only grows");
  for (; NextThread < Growing.Threads.size(); ++NextThread) {
    Thread &Running = Growing.Threads[NextThread];
    int Idleness =
        Running.isIdle() ? bit_width(Running.CpuNs / Running.Count) : -1;
    auto [Slot, IsNew] = Pools.try_emplace(
        {Running.Name, Running.IsMain, Idleness, Running.Parts.empty()});
    Pool &Own = Slot->second;
    if (IsNew)
      Own.Holder = NextThread;
    Running.Pool = Thread::Membership{Own.Holder, Running.totalNs()};
    Running.History.reset();
    Own.Paths.addTree(std::exchange(Running.Tree, {}));
  }
  // It is enough that one process of a run says what was inlined.
  for (; NextProcess < Growing.Processes.size(); ++NextProcess) {
    std::vector<Label> &Own = Growing.Processes[NextProcess].InlinedFunctions;
    erase_if(Own, [&](Label Known) { return !Inlined.insert(Known).second; });
    Own.shrink_to_fit();
  }
}

} // namespace ppprofiler
