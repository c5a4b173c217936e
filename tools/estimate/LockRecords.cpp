#include "estimate/LockRecords.h"

#include "estimate/BlockCounts.h"
#include <map>

using namespace llvm;

namespace ppprofiler {

/// Enough to get out of any library's wrappers.
static constexpr size_t LongestChain = 24;

LockReader::LockReader(const ProcessInput &In, const BlockTable &Blocks,
                       const NodePlaces &Places)
    : In(In), Blocks(Blocks), Places(Places) {
  for (auto [Index, Running] : enumerate(In.Threads)) {
    for (const SiteCount &Own : Running.Tree.Sites) {
      const Site &Place = In.Sites[Own.Site];
      if (Place.Kind != SiteKind::Call)
        continue;
      const SiteCount *&Known = Busiest[{Index, Own.Node, Place.Callee}];
      if (!Known || Known->Figures.Count < Own.Figures.Count)
        Known = &Own;
    }
  }
  for (auto [Index, Record] : enumerate(In.Records.Modules))
    ModuleIndices.set(Record->Self, Index);
  for (const format::TimeRecord *Record : In.Records.Times)
    Times.set(Record->Self, Record);
}

CallChain LockReader::chainOf(const format::CallPlace &Call) const {
  const NodePlace *Inner = Places.find(Call.Node);
  if (!Inner)
    return {};
  Label Callee = Places.at(*Inner).Callee;
  const CodeLayout *Layout = Blocks.findLayout(Call.Layout);
  const auto *Known = Layout ? Layout->Details.callAt(Call.Site + 1) : nullptr;
  CallChain Chain = {
      {Callee, Known ? In.Sites.add(librarySite(*Known, Callee)) : NoSite}};
  for (NodePlace Outer = {Inner->Thread, Places.at(*Inner).Parent};
       Outer.Node != RootNode && Chain.size() < LongestChain;
       Outer.Node = Places.at(Outer).Parent) {
    const SiteCount *Own =
        Busiest.lookup({Outer.Thread, Outer.Node, Chain.back().first});
    Chain.emplace_back(Places.at(Outer).Callee, Own ? Own->Site : NoSite);
  }
  return Chain;
}

/// None for a kind that this release does not know.
std::optional<LockIdentity>
LockReader::identityOf(const format::LockName &Name) const {
  if (Name.Kind < format::WaitKind::Mutex ||
      Name.Kind > format::WaitKind::Futex)
    return std::nullopt;
  LockIdentity Identity = {Name.Kind, std::nullopt, Name.Address, ""};
  if (const uint32_t *Index = ModuleIndices.find(Name.Module))
    Identity.Module = *Index;
  return Identity;
}

/// Format 2 has no kinds. It recorded only calls of the functions of POSIX, C11
/// and C++ that lock or wait for a condition, so among those the name tells.
static format::WaitKind kindInFormat2(StringRef Symbol) {
  if (Symbol.contains("cond") || Symbol.starts_with("cnd_"))
    return format::WaitKind::Condition;
  if (Symbol.ends_with("rdlock"))
    return format::WaitKind::ReadLock;
  return Symbol.ends_with("wrlock") ? format::WaitKind::WriteLock
                                    : format::WaitKind::Mutex;
}

std::optional<LockWait>
LockReader::waitOf(const format::LockWaitRecord &Record) const {
  using format::LockWaitRecord;
  CallChain Waiter = chainOf(Record.Waiter);
  std::optional<format::LockName> Name = fieldOf(Record, &LockWaitRecord::Lock);
  if (!Name && !Waiter.empty() && Waiter.front().second != NoSite)
    Name = {kindInFormat2(In.Sites[Waiter.front().second].Symbol), 0, 0};
  std::optional<LockIdentity> Lock = Name ? identityOf(*Name) : std::nullopt;
  if (Waiter.empty() || !Lock)
    return std::nullopt;
  return LockWait{Places.find(Record.Waiter.Node)->Thread,
                  std::move(Waiter),
                  chainOf(Record.Holder),
                  Record.Waits,
                  Record.WaitNs,
                  Record.LongestNs,
                  fieldOf(Record, &LockWaitRecord::LongestHoldNs).value_or(0),
                  *Lock};
}

void LockReader::readEnded() const {
  for (const format::LockWaitRecord *Record : In.Records.LockWaits) {
    std::optional<LockWait> Wait = waitOf(*Record);
    if (!Wait)
      ++In.Owner.OrphanRecords;
    else if (Wait->Waits || Wait->Ns)
      In.Owner.LockWaits.push_back(std::move(*Wait));
  }
}

CallChain LockReader::sleepOf(const format::ThreadRecord &Running) const {
  const auto *Call = Times.find(
      fieldOf(Running, &format::ThreadRecord::WaitingIn).value_or(0));
  return Call ? chainOf({(*Call)->Node, (*Call)->Layout, (*Call)->Place - 1})
              : CallChain();
}

/// Each wait leads to at most one other, that of its holder.
static void markDeadlocks(const DenseMap<uint64_t, LockWait *> &ByTid) {
  DenseMap<const LockWait *, const LockWait *> ReachedFrom;
  for (LockWait *Start : make_second_range(ByTid)) {
    LockWait *At = Start;
    auto Next = [&] { At = ByTid.lookup(At->Open.value().HolderTid); };
    while (At && ReachedFrom.try_emplace(At, Start).second)
      Next();
    if (!At || ReachedFrom.lookup(At) != Start)
      continue;
    while (!std::exchange(At->Open.value().IsInDeadlock, true))
      Next();
  }
}

void LockReader::readOpen(uint64_t EndNs) const {
  // The file of a running process is not copied at one moment.
  constexpr uint64_t LeastLiveDeadlockNs = 10'000'000;
  IdMap<uint32_t> Owners;
  for (const format::AwaitedLockRecord *Record : In.Records.AwaitedLocks)
    Owners.set(Record->Self, Record->OwnerTid);
  DenseMap<uint64_t, const format::ThreadRecord *> Threads;
  for (const format::ThreadRecord *Record : In.Records.Threads)
    if (const auto *&Known = Threads[Record->Tid];
        !Known || (Known->Flags & format::ThreadEnded))
      Known = Record;

  std::vector<LockWait> Open;
  for (const format::OpenWaitRecord *Record : In.Records.OpenWaits) {
    const uint32_t *Owner = Owners.find(Record->Awaited);
    const NodePlace *Where = Places.find(Record->Waiter.Node);
    std::optional<LockIdentity> Lock = identityOf(Record->Lock);
    if (!Owner || !Where || !Lock ||
        (In.Owner.IsSpan && Record->SinceNs >= EndNs))
      continue;
    // It may have got the lock, and not yet have said so.
    OpenWait State;
    if (*Owner != In.Threads[Where->Thread].Tid || Record->IsForItself)
      State.HolderTid = *Owner;
    const auto *Holder =
        State.HolderTid ? Threads.lookup(State.HolderTid) : nullptr;
    State.HasHolderEnded = Holder && (Holder->Flags & format::ThreadEnded);
    uint64_t Ns = lessOrZero(EndNs, Record->SinceNs);
    Open.push_back({Where->Thread, chainOf(Record->Waiter),
                    Holder ? sleepOf(*Holder) : CallChain(), 1, Ns, Ns, 0,
                    *Lock, State});
  }
  DenseMap<uint64_t, LockWait *> ByTid;
  for (LockWait &Wait : Open)
    if (uint32_t Tid = In.Threads[Wait.Thread].Tid;
        Tid && (!In.Owner.isSnapshot() || Wait.Ns >= LeastLiveDeadlockNs))
      ByTid[Tid] = &Wait;
  markDeadlocks(ByTid);
  for (LockWait &Wait : Open)
    if (const LockWait *Next = ByTid.lookup(Wait.Open.value().HolderTid))
      Wait.Holder = Next->Waiter;
  append_range(In.Owner.LockWaits, Open);
}

void readLockRecords(const ProcessInput &In, const BlockTable &Blocks,
                     const NodePlaces &Places, uint64_t EndNs) {
  if (In.Records.LockWaits.empty() && In.Records.OpenWaits.empty())
    return;
  LockReader Reader(In, Blocks, Places);
  Reader.readEnded();
  if (!In.Owner.HasLaterInterval)
    Reader.readOpen(EndNs);
}

void subtractLockWaits(std::vector<LockWait> &Later,
                       ArrayRef<LockWait> Earlier) {
  // The sites of callers are the busiest ones, which may change.
  auto PathOf = [](const CallChain &Chain) {
    CallChain Path = Chain;
    for (auto &Step : drop_begin(Path, !Path.empty()))
      Step.second = NoSite;
    return Path;
  };
  auto KeyOf = [&](const LockWait &Wait) {
    return std::tuple(PathOf(Wait.Waiter), PathOf(Wait.Holder), Wait.Lock.Kind,
                      Wait.Lock.Address, Wait.Thread);
  };
  std::map<decltype(KeyOf(LockWait())), LockWait> Before;
  for (const LockWait &Wait : Earlier) {
    if (Wait.Open)
      continue;
    LockWait &Sum = Before[KeyOf(Wait)];
    Sum.Waits += Wait.Waits;
    Sum.Ns += Wait.Ns;
    Sum.LongestNs = std::max(Sum.LongestNs, Wait.LongestNs);
    Sum.LongestHoldNs = std::max(Sum.LongestHoldNs, Wait.LongestHoldNs);
  }
  for (LockWait &Wait : Later) {
    auto Old = Wait.Open ? Before.end() : Before.find(KeyOf(Wait));
    if (Old == Before.end())
      continue;
    for (auto Field : {&LockWait::Waits, &LockWait::Ns}) {
      uint64_t Common = std::min(Wait.*Field, Old->second.*Field);
      Wait.*Field -= Common;
      Old->second.*Field -= Common;
    }
    // Only a new record is known to lie in the interval.
    for (auto Field : {&LockWait::LongestNs, &LockWait::LongestHoldNs})
      if (Wait.*Field <= Old->second.*Field)
        Wait.*Field = 0;
  }
  erase_if(Later, [](const LockWait &Wait) { return !Wait.Waits && !Wait.Ns; });
}

} // namespace ppprofiler
