#include "analysis/Busiest.h"

using namespace llvm;

namespace ppprofiler {

/// NoLabel if no function has any of the metric.
static Label costliestFunction(const View &Shown, ArrayRef<Totals> Figures,
                               Metric Which) {
  Label Costliest = NoLabel;
  uint64_t MostSelf = 0;
  for (auto [Index, Own] : enumerate(Figures)) {
    if (Own.self(Which) <= MostSelf ||
        Shown.rows()[Index].Source->Symbol.empty())
      continue;
    MostSelf = Own.self(Which);
    Costliest = static_cast<Label>(Index);
  }
  return Costliest;
}

/// For how long the threads that never entered the row ran, or were ready to.
static uint64_t busyElsewhereNs(const View &Shown, Label Row) {
  ArrayRef<Thread> Threads = Shown.profile().Threads;
  std::vector<bool> HasEntered(Threads.size());
  uint64_t BusyNs = 0;
  for (size_t Index : Shown.threads()) {
    const Thread &Own = Threads[Index];
    HasEntered[Index] =
        Own.Pool && Own.Pool->Holder != Index
            ? HasEntered[Own.Pool->Holder]
            : any_of(drop_begin(Own.Tree.Nodes), [&](const CallNode &Node) {
                return Shown.rowOf(Node.Callee) == Row;
              });
    if (!HasEntered[Index])
      BusyNs += Own.CpuNs + (Own.Away ? Own.Away->RunnableNs : 0);
  }
  return BusyNs;
}

Label busiestBehindWaiter(const View &Shown, ArrayRef<Totals> Figures) {
  // A focus may leave out all that the other threads did.
  if (Shown.hasFocus() || !Shown.profile().metrics().contains(Metric::Cpu))
    return NoLabel;
  Label Waiter = costliestFunction(Shown, Figures, Metric::Time);
  if (Waiter == NoLabel)
    return NoLabel;
  uint64_t WallNs = Figures[Waiter].self(Metric::Time);
  if (Figures[Waiter].self(Metric::Cpu) >= WallNs / 2 ||
      busyElsewhereNs(Shown, Waiter) < WallNs / 2)
    return NoLabel;
  return costliestFunction(Shown, Figures, Metric::Cpu);
}

} // namespace ppprofiler
