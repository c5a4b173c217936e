#include "analysis/LockTotals.h"

#include "support/Ranking.h"
#include "support/Text.h"
#include "llvm/ADT/StringExtras.h"
#include <map>

using namespace llvm;

namespace ppprofiler {
namespace {

class PathFinder {
public:
  explicit PathFinder(const View &Shown);
  CallingPath operator()(const CallChain &Chain) const;

private:
  const View &Shown;
  /// By row: whether several other rows call it.
  std::vector<bool> IsShared;
};

struct Sums {
  WaitTotals All;
  std::map<CallingPath, WaitTotals> ByHolder;

  void add(const CallingPath &Holder, const LockWait &Wait);
  BlamedWaits ranked() const;
};

using ByPath = std::map<std::pair<CallingPath, format::WaitKind>, Sums>;

} // namespace

PathFinder::PathFinder(const View &Shown)
    : Shown(Shown), IsShared(Shown.rows().size()) {
  std::vector<Label> FirstCaller(Shown.rows().size(), NoLabel);
  CallTree Tree = Shown.withoutFocus().tree();
  for (const CallNode &Node : drop_begin(Tree.Nodes)) {
    Label Caller = Tree.Nodes[Node.Parent].Callee;
    Label &First = FirstCaller[Node.Callee];
    if (Caller == NoLabel || Caller == Node.Callee)
      continue;
    if (First == NoLabel)
      First = Caller;
    else if (First != Caller)
      IsShared[Node.Callee] = true;
  }
}

CallingPath PathFinder::operator()(const CallChain &Chain) const {
  // A guard's constructor, a class's Lock and a portable function, say.
  constexpr size_t MostWrappers = 3;
  CallingPath Path;
  // A span has only the callers that its samples saw, which may hide a wrapper.
  size_t Least = Shown.profile().firstProcess().IsSpan ? MostWrappers : 1;
  size_t Length = 1;
  for (auto [Function, Call] : Chain) {
    Label Own = Shown.rowOf(Function);
    if (Own == NoLabel || (!Path.empty() && Path.back().Caller == Own))
      continue;
    const Site *Place = Call == NoSite ? nullptr : &Shown.profile().Sites[Call];
    Path.push_back({Own, Place && Place->Line
                             ? SourceLine{Place->File, Place->Line}
                             : firstLineOf(Shown.rows()[Own])});
    if (Path.size() > MostWrappers)
      break;
    if (IsShared[Own])
      Length = Path.size() + 1;
  }
  Path.resize(std::min(Path.size(), std::max(Length, Least)));
  std::reverse(Path.begin(), Path.end());
  return Path;
}

void Sums::add(const CallingPath &Holder, const LockWait &Wait) {
  for (WaitTotals *Sum : {&All, &ByHolder[Holder]}) {
    Sum->Waits += Wait.Waits;
    Sum->Ns += Wait.Ns;
    Sum->LongestNs = std::max(Sum->LongestNs, Wait.LongestNs);
    Sum->LongestHoldNs = std::max(Sum->LongestHoldNs, Wait.LongestHoldNs);
  }
}

BlamedWaits Sums::ranked() const {
  BlamedWaits Result = {All, {ByHolder.begin(), ByHolder.end()}};
  rankBy(Result.Holders, [](const auto &Holder) { return Holder.second.Ns; });
  return Result;
}

static std::vector<WaiterTotals> rankedWaiters(const ByPath &ByWaiter) {
  std::vector<WaiterTotals> All;
  for (const auto &[Key, Own] : ByWaiter)
    All.push_back({Own.ranked(), Key.first, Key.second});
  rankBy(All, [](const WaiterTotals &Own) { return Own.All.Ns; });
  return All;
}

StringRef kindName(format::WaitKind Kind) {
  switch (Kind) {
  case format::WaitKind::Mutex:
    return "mutex";
  case format::WaitKind::ReadLock:
    return "read lock";
  case format::WaitKind::WriteLock:
    return "write lock";
  case format::WaitKind::Condition:
    return "condition";
  case format::WaitKind::Semaphore:
    return "semaphore";
  case format::WaitKind::Futex:
    return "futex";
  }
  llvm_unreachable("the reader leaves out other kinds");
}

/// Processes of one program share the names of their variables.
static std::string nameOf(const LockIdentity &Lock, const Process &Owner,
                          bool NeedsPid) {
  if (!Lock.Name.empty())
    return Lock.Name;
  std::string Address = "0x" + utohexstr(Lock.Address, /*LowerCase=*/true);
  if (Lock.Module)
    return baseName(Owner.Modules[*Lock.Module].Path).str() + "+" + Address;
  if (!Lock.Address)
    return "a " + kindName(Lock.Kind).str();
  return NeedsPid ? Address + " in pid " + utostr(Owner.Pid) : Address;
}

std::vector<WaiterTotals> totalsByWaiter(const View &Shown,
                                         ArrayRef<LockWait> Waits) {
  if (Waits.empty())
    return {};
  PathFinder PathOf(Shown);
  ByPath ByWaiter;
  for (const LockWait &Wait : Waits)
    ByWaiter[{PathOf(Wait.Waiter), Wait.Lock.Kind}].add(PathOf(Wait.Holder),
                                                        Wait);
  return rankedWaiters(ByWaiter);
}

LockSummary summarizeLocks(const View &Shown) {
  const Profile &Source = Shown.profile();
  LockSummary Result;
  if (all_of(Source.Processes,
             [](const Process &Own) { return Own.LockWaits.empty(); }))
    return Result;
  std::vector<bool> IsShown(Source.Threads.size());
  for (ArrayRef<size_t> Some : {Shown.threads(), Shown.waitingThreads()})
    for (size_t Index : Some)
      IsShown[Index] = true;

  PathFinder PathOf(Shown);
  ByPath ByWaiter;
  std::map<std::pair<std::string, uint64_t>, Sums> ByLock;
  for (auto [Index, Subject] : enumerate(Source.Processes)) {
    size_t FirstThread = partition_point(Source.Threads,
                                         [Own = Index](const Thread &Running) {
                                           return Running.Owner < Own;
                                         }) -
                         Source.Threads.begin();
    for (const LockWait &Wait : Subject.LockWaits) {
      if (!IsShown[FirstThread + Wait.Thread] ||
          (Shown.hasFocus() && none_of(Wait.Waiter, [&](auto Step) {
             return Shown.isFocus(Step.first);
           })))
        continue;
      std::string Name =
          nameOf(Wait.Lock, Subject, Source.Processes.size() > 1);
      CallingPath Holder = PathOf(Wait.Holder);
      if (Wait.Open) {
        Result.Unended.push_back({&Wait, *Wait.Open,
                                  &Source.Threads[FirstThread + Wait.Thread],
                                  Name, PathOf(Wait.Waiter), Holder});
        continue;
      }
      ByWaiter[{PathOf(Wait.Waiter), Wait.Lock.Kind}].add(Holder, Wait);
      if (Wait.Lock.Address)
        ByLock[{Name, Wait.Lock.Address}].add(Holder, Wait);
    }
  }

  Result.Waiters = rankedWaiters(ByWaiter);
  for (const auto &[Key, Own] : ByLock)
    Result.Locks.push_back({Own.ranked(), Key.first});
  rankBy(Result.Locks, [](const LockTotals &Own) { return Own.All.Ns; });
  rankBy(Result.Unended, [](const UnendedWait &Own) { return Own.Wait->Ns; });
  return Result;
}

} // namespace ppprofiler
