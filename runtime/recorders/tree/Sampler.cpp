#include "Sampler.h"

#include "Context.h"
#include "Profile.h"
#include "Stacks.h"
#include "Timing.h"
#include "arch/Processor.h"
#include "core/Locks.h"
#include "core/Usage.h"
#include "os/Features.h"
#include "os/Process.h"

namespace ppprofiler::rt {

namespace {

/// The time that an observation stands for.
struct Span {
  uint64_t Ns;
  /// The part of it on no core.
  uint64_t IdleNs;
};

} // namespace

/// Hot calls from code without probes have no timed node above them, so the
/// outermost stands in, with the span as its timed interval. Flat code has no
/// other kind.
static Node *ownerOfObserved(TreeThread &Self, Node &N, Span Time) {
  Node *Owner = ownerOf(Self, N);
  if (Owner || !N.Subject)
    return Owner;
  for (Owner = &N; Owner->Parent->Subject;)
    Owner = Owner->Parent;
  Owner->Record->RegionNs += Time.Ns;
  Owner->Record->WaitNs += Time.IdleNs;
  return Owner;
}

namespace {

/// Its key is the owner's record, and the observed node's id or library call's
/// slot. A site of flat code has no address, so its key starts from the node.
struct Attribution : PairKey {
  format::ShareRecord *Record;
};

/// Its key is a module, and an address in that.
struct SampledAddress : PairKey {
  format::AddressRecord *Record;
};

} // namespace

static format::ShareRecord *addAttribution(TreeThread &Self, const Node &Owner,
                                           const Observation &Seen) {
  bool IsLibrary = Seen.Library.In || Seen.Counters;
  RecordBuilder<format::ShareRecord> Record(
      Self, IsLibrary ? sizeof(format::LibraryShareRecord) -
                            sizeof(format::ShareRecord)
                      : 0);
  if (!Record)
    return nullptr;
  Record->Owner = Owner.id();
  Record->Node = Seen.IsOverhead ? 0 : Seen.In->id();
  if (IsLibrary) {
    auto *Call = reinterpret_cast<format::LibraryShareRecord *>(Record.get());
    Call->Block = Seen.Counters ? Seen.Counters : Seen.Library.In->Id;
    Call->Slot = Seen.Counters ? Seen.Site : Seen.Library.Index;
  }
  return Record.publish(format::Tag::Share);
}

/// Where observations like this one go.
static format::ShareRecord *attributionOf(TreeThread &Self,
                                          const Observation &Seen, Span Time) {
  Node *Owner = ownerOfObserved(Self, *Seen.In, Time);
  if (!Owner || !Seen.In->Subject)
    return nullptr;
  PairKey Key = {addressOf(Owner->Record), Seen.IsOverhead ? 0 : Seen.In->id()};
  if (Seen.Library.In)
    Key.Second = addressOf(&Seen.Library.slot());
  if (Seen.Counters)
    Key = {addressOf(Seen.In) + 2, uint64_t{Owner->id()} << 32 | Seen.Site};
  if (auto *Known = Self.Tree.Index.find<Attribution>(Key.First, Key.Second))
    return Known->Record;
  format::ShareRecord *Record = addAttribution(Self, *Owner, Seen);
  if (auto *Added = Record ? Self.make<Attribution>() : nullptr) {
    *Added = {Key, Record};
    Self.addToIndex(*Added);
  }
  return Record;
}

/// The thread's position, while Uninterrupted.
static Spot sampledSpot(TreeThread &Self) {
  Self.Sampler.IsSampling = true;
  Spot Now = currentSpot(Self);
  Self.Sampler.IsSampling = false;
  return Now;
}

static void noteAddress(TreeThread &Self, uintptr_t Address, uint64_t Ns) {
  Whereabouts Where = locate(Self.process(), Address);
  if (!Where.Home)
    return;
  PairKey Key = {addressOf(Where.Home), Address - Where.Bias};
  auto *Known = Self.Tree.Index.find<SampledAddress>(Key.First, Key.Second);
  if (!Known) {
    if (!hasRoomBelow(Self, Self.Tree.Root))
      return;
    ProcessLock Lock(Self.process());
    format::Id Home = recordModule(Self.process(), Where.Home);
    RecordBuilder<format::AddressRecord> Record(Self);
    Known = Record ? Self.make<SampledAddress>() : nullptr;
    if (!Known)
      return;
    Record->Module = Home;
    Record->Address = Key.Second;
    *Known = {Key, Record.publish(format::Tag::Address)};
    Self.addToIndex(*Known);
  }
  Known->Record->SampledNs += Ns;
}

/// The time that a sample stands for. Time spent waiting for a processor is
/// spread like processor time, but cannot be told from sleep. SleptNs is what
/// is left, of which no wait has told.
static Span takeWeight(TreeThread &Self, uint64_t &SleptNs) {
  SamplerState &Last = Self.Sampler;
  uint64_t Sleeps = os::threadSleeps();
  uint64_t WallNs = Self.process().Clock.now();
  updateCpuTime(Self, WallNs);
  uint64_t CpuNs = Self.Record->CpuNs;
  uint64_t Since =
      max(Last.WallNs + Last.WaitedNs, Self.recording().Record->StartNs);
  uint64_t Wall = lessOrZero(WallNs, Since);
  // A reset takes the record's time back to zero.
  uint64_t Ran = min(Wall, CpuNs - (CpuNs < Last.CpuNs ? 0 : Last.CpuNs));
  uint64_t Weight = Sleeps == Last.Sleeps ? Wall : Ran;
  SleptNs = Wall - Weight;
  Last.WallNs = WallNs;
  Last.CpuNs = CpuNs;
  Last.CoarseNs = os::coarseMonotonicNs();
  Last.Sleeps = Sleeps;
  Last.WaitedNs = 0;
  return {Weight, Weight - Ran};
}

/// Flat code slept somewhere between two samples. All that is known is the path
/// that both were on.
static void chargeUnseenSleep(TreeThread &Self, Node &Now, uint64_t Ns) {
  Node *Common = &Now;
  for (Node *Before = Self.Sampler.LastSeen; Before && Before != Common;) {
    Node *&Deeper = Before->Depth > Common->Depth ? Before : Common;
    Deeper = Deeper->Parent;
  }
  // Before the first sample, that is the outermost function.
  while (!Self.Sampler.LastSeen && Common->Parent->Subject)
    Common = Common->Parent;
  auto *Seen = attributionOf(Self, {Common}, {Ns, Ns});
  if (Seen)
    Seen->WaitNs += Ns;
  Self.Sampler.Unplaced = {Seen, Ns, Self.Sampler.CoarseNs};
}

static void onSample(const os::Registers &Interrupted) {
  TreeThread *Self = knownThread<TreeThread>();
  if (!Self || os::isSandboxed())
    return;
  Uninterrupted Guard;
  if (!Guard)
    return;
  uint64_t SleptNs = 0;
  Span Weight = takeWeight(*Self, SleptNs);
  // That time is in no timed interval. Clearing the flag mends it after a
  // handler has jumped out of the runtime.
  if (Local.IsAccounting || Self->process().Clock.isStopped()) {
    if (os::System.HasSignals)
      Local.IsAccounting = false;
    return;
  }
  Observation Found = observeStack(*Self, sampledSpot(*Self), Interrupted);
  // So that a run which is killed has its time up to here.
  account(*Self, *Found.In);
  setOwner(*Self, *Found.In);
  if (auto *Seen = attributionOf(*Self, Found, Weight)) {
    Seen->Samples += 1;
    Seen->SampledNs += Weight.Ns;
  }
  if (!Found.IsOverhead)
    noteAddress(*Self, Interrupted.ProgramCounter, Weight.Ns);
  if (Found.IsFlat && SleptNs)
    chargeUnseenSleep(*Self, *Found.In, SleptNs);
  else if (SleptNs)
    Self->Sampler.Unplaced = {nullptr, SleptNs, Self->Sampler.CoarseNs};
  Self->Sampler.LastSeen = Found.IsFlat ? Found.In : nullptr;
}

/// Times an entry's own chain of loads and stores, on a block of one slot.
static void calibrateProbes(Process &P) {
  constexpr unsigned Rounds = 4;
  constexpr unsigned Calls = 250;
  volatile abi2::Slot Only = {abi2::RefusesNoKey, 0, 0};
  volatile abi2::Slot *volatile Position = &Only;
  // The thread may lose its core in any one round.
  uint64_t Least = UINT64_MAX;
  for (unsigned Round = 0; Round < Rounds; ++Round) {
    uint64_t Start = P.Clock.Monotonic();
    for (unsigned I = 0; I < Calls; ++I) {
      volatile abi2::Slot *From = Position;
      if (!From->RefusedKeys) {
        From->Count = From->Count + 1;
        Position = From + From->Callee;
      }
    }
    Least = min(Least, P.Clock.Monotonic() - Start);
  }
  P.recording().Record->ProbePs = Least * 1000 / Calls;
}

void startSampling(TreeThread &Self) {
  // A vfork child would get a timer that its parent takes for its own.
  if (!Self.process().isRecordingProcess())
    return;
  Self.Sampler.HasStarted = true;
  ProcessLock Lock(Self.process());
  if (os::isSandboxed() || !Self.process().Chosen.Samples ||
      !Self.Sampler.Timer.start(onSample))
    return;
  Self.Record->TickNs = os::tickNs();
  Self.Sampler.LastSeen = nullptr;
  uint64_t SleptNs = 0;
  takeWeight(Self, SleptNs);
}

void needSamples(TreeThread &Self) {
  Recording &Now = Self.recording();
  if (!Self.process().isRecordingProcess())
    return;
  if (!Self.Sampler.HasStarted)
    startSampling(Self);
  Self.Sampler.HasTried = Now.NeedsSamples = true;
  if (!Now.Record->ProbePs && !os::isSandboxed())
    calibrateProbes(Self.process());
  if (Now.HasMissedSamples || !Self.Sampler.Timer.isRunning())
    Now.noteMissedSamples();
  os::CpuTimer::hurry();
  // The time until now was timed exactly, unless it was flat code's.
  if (uint64_t SleptNs = 0; !Self.Flat.Newest && !os::isSandboxed())
    takeWeight(Self, SleptNs);
}

uint64_t beginWait(TreeThread &Self) {
  if (Self.process().Clock.isStopped())
    return 0;
  allowFastPath(Self);
  return os::coarseMonotonicNs();
}

void endWait(TreeThread &Self, Frame Where, uint64_t BegunNs) {
  uint64_t EndedNs = os::coarseMonotonicNs();
  if (EndedNs <= BegunNs || Self.process().Clock.isStopped())
    return;
  Uninterrupted Guard;
  if (!Guard)
    return;
  // A sample in the call has covered the time before it, but could not know
  // that the sleep which it found was this call's.
  uint64_t Waited = lessOrZero(EndedNs, max(BegunNs, Self.Sampler.CoarseNs));
  Self.Sampler.WaitedNs += Waited;
  UnplacedSleep Sleep = Self.Sampler.Unplaced;
  Self.Sampler.Unplaced = {};
  uint64_t Claimed = min(Sleep.Ns, lessOrZero(Sleep.FoundAtCoarseNs, BegunNs));
  if (!Waited && !Claimed)
    return;
  if (Claimed && Sleep.Charged)
    Sleep.Charged->WaitNs = lessOrZero(Sleep.Charged->WaitNs, Claimed);
  uint64_t NewNs = Waited + (Sleep.Charged ? 0 : Claimed);
  Observation Found = observeCaller(Self, sampledSpot(Self));
  if (Found.IsFlat && Where.Running) {
    Found.Counters = countersOf(Self, *Where.Running);
    Found.Site = Where.Site;
  }
  account(Self, *Found.In);
  if (auto *Seen = attributionOf(Self, Found, {NewNs, NewNs}))
    Seen->WaitNs += Waited + Claimed;
}

} // namespace ppprofiler::rt
