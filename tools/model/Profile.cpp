#include "model/Profile.h"

#include "support/Failure.h"
#include "support/Text.h"
#include "llvm/ADT/STLExtras.h"

namespace ppprofiler {

uint64_t StartTime::nsSince(const StartTime &Earlier) const {
  // Within one boot the clocks disagree by no more than the coarse one's step.
  constexpr uint64_t SlackNs = 50000000;
  uint64_t Disagreement =
      (UnixNs - Earlier.UnixNs) - (ClockNs - Earlier.ClockNs);
  return Disagreement + SlackNs < 2 * SlackNs
             ? lessOrZero(ClockNs, Earlier.ClockNs)
             : lessOrZero(UnixNs, Earlier.UnixNs);
}

std::string Process::program() const {
  return baseName(Command.empty() ? Source : Command.front()).str();
}

std::string Process::title() const {
  return Pid ? program() + " (pid " + std::to_string(Pid) + ")" : program();
}

std::string Thread::title() const {
  std::string Title = Name.empty() ? "thread" : Name;
  if (Count > 1)
    return Title + " (" + countOf(Count, "thread") + " in turn)";
  return Title + " (tid " + std::to_string(Tid) + ")";
}

std::vector<CallTree *> Thread::trees() {
  std::vector<CallTree *> All{&Tree};
  for (TestPart &Part : Parts)
    All.push_back(&Part.Tree);
  return All;
}

bool Thread::isIdle() const {
  constexpr uint64_t LeastWaitNs = 1000000;
  uint64_t WallNs = totalNs();
  return WallNs >= LeastWaitNs && CpuNs < WallNs / 20;
}

void Profile::relabel(llvm::ArrayRef<Label> Labels) {
  assert(Labels[UnknownFunction] == UnknownFunction &&
         "unknown callers keep their label");
  for (Thread &Running : Threads)
    for (CallTree *Tree : Running.trees())
      for (CallNode &Node : llvm::drop_begin(Tree->Nodes))
        Node.Callee = Labels[Node.Callee];
  for (Process &Subject : Processes)
    for (Label &Own : llvm::concat<Label>(Subject.InlinedFunctions,
                                          Subject.FunctionsWithoutCounts))
      Own = Labels[Own];
  for (Process &Subject : Processes)
    for (LockWait &Wait : Subject.LockWaits)
      for (CallChain *Chain : {&Wait.Waiter, &Wait.Holder})
        for (auto &Step : *Chain)
          Step.first = Labels[Step.first];
  for (Site &Own : Sites) {
    Own.Owner = Labels[Own.Owner];
    Own.Callee = Labels[Own.Callee];
  }
}

static bool isWellFormed(const LockWait &Wait, const Profile &Whole) {
  auto IsKnown = [&](std::pair<Label, SiteId> Step) {
    return Step.first < Whole.Functions.size() &&
           (Step.second == NoSite || Step.second < Whole.Sites.size());
  };
  return !Wait.Waiter.empty() && llvm::all_of(Wait.Waiter, IsKnown) &&
         llvm::all_of(Wait.Holder, IsKnown);
}

bool Profile::isWellFormed() const {
  std::vector<size_t> ThreadCounts(Processes.size());
  uint32_t LastOwner = 0;
  for (auto [Index, Running] : llvm::enumerate(Threads)) {
    if (Running.Owner < LastOwner || Running.Owner >= Processes.size() ||
        (Running.Pool && Running.Pool->Holder > Index) ||
        !Running.Tree.isWellFormed(Functions.size(), Sites.size()))
      return false;
    LastOwner = Running.Owner;
    ++ThreadCounts[Running.Owner];
  }
  for (auto [Subject, Count] : llvm::zip_equal(Processes, ThreadCounts))
    for (const LockWait &Wait : Subject.LockWaits)
      if (Wait.Thread >= Count || !ppprofiler::isWellFormed(Wait, *this))
        return false;
  return llvm::all_of(Sites, [&](const Site &Own) {
    return std::max(Own.Owner, Own.Callee) < Functions.size();
  });
}

const Process &Profile::firstProcess() const {
  assert(!Processes.empty() && "a file without a process is refused");
  return *llvm::min_element(Processes, [](const auto &A, const auto &B) {
    return A.Start < B.Start;
  });
}

uint64_t Profile::shiftNs(const Process &Subject) const {
  return (Subject.SpanFromNs ? *Subject.SpanFromNs
                             : Subject.Start.nsSince(firstProcess().Start)) -
         Subject.Start.ClockNs;
}

MetricSet Profile::metrics() const {
  assert(!Processes.empty() && "a file without a process is refused");
  MetricSet Common = Processes.front().Metrics;
  for (const Process &Subject : Processes)
    Common &= Subject.Metrics;
  return Common;
}

llvm::Error Profile::require(Metric Which) const {
  for (const Process &Subject : Processes) {
    if (Subject.Metrics.contains(Which))
      continue;
    bool IsPastPeak =
        Which == Metric::Peak && Subject.Metrics.contains(Metric::Leaked);
    return failure(
        Subject.Source + ": has no metric '" + describe(Which).Name + "'; " +
        (Subject.IsSpan ? "a span of a run has only times"
         : IsPastPeak   ? "the heap was largest before this span of the run"
                        : describe(Which).Remedy));
  }
  return llvm::Error::success();
}

uint64_t Profile::wallNs() const {
  const StartTime &First = firstProcess().Start;
  std::vector<std::pair<uint64_t, uint64_t>> Lives;
  uint64_t SumNs = 0;
  for (const Process &Subject : Processes) {
    // A CSV file has no date.
    if (Subject.Start.UnixNs)
      Lives.emplace_back(Subject.Start.nsSince(First), Subject.WallNs);
    else
      SumNs += Subject.WallNs;
  }
  std::sort(Lives.begin(), Lives.end());
  uint64_t CoveredNs = 0;
  for (auto [StartNs, LifeNs] : Lives) {
    SumNs += lessOrZero(StartNs + LifeNs, std::max(StartNs, CoveredNs));
    CoveredNs = std::max(CoveredNs, StartNs + LifeNs);
  }
  return SumNs;
}

} // namespace ppprofiler
