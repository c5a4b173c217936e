#include "Sampler.h"

#include "Context.h"
#include "Observation.h"
#include "Timing.h"
#include "arch/Processor.h"
#include "core/Locks.h"
#include "os/Process.h"

namespace ppprofiler::rt {

/// Hot calls from code without probes have no timed node above them, so the
/// outermost stands in, with Ns as its timed interval.
static Node *ownerOfObserved(TreeThread &Self, Node &N, uint64_t Ns) {
  Node *Owner = ownerOf(Self, N);
  if (Owner || !N.Subject)
    return Owner;
  for (Owner = &N; Owner->Parent->Subject;)
    Owner = Owner->Parent;
  Owner->Record->RegionNs += Ns;
  return Owner;
}

namespace {

/// Its key is the owner's record, and the observed node's id or library call's
/// slot.
struct Attribution : PairKey {
  format::ShareRecord *Record;
};

} // namespace

static format::ShareRecord *addAttribution(TreeThread &Self, const Node &Owner,
                                           const Observation &Seen) {
  bool IsLibrary = Seen.Library.In != nullptr;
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
    Call->Block = Seen.Library.In->Id;
    Call->Slot = Seen.Library.Index;
  }
  return Record.publish(format::Tag::Share);
}

/// Where observations like this one go.
static format::ShareRecord *
attributionOf(TreeThread &Self, const Observation &Seen, uint64_t Ns) {
  Node *Owner = ownerOfObserved(Self, *Seen.In, Ns);
  if (!Owner || !Seen.In->Subject)
    return nullptr;
  PairKey Key = {addressOf(Owner->Record), Seen.IsOverhead ? 0 : Seen.In->id()};
  if (Seen.Library.In)
    Key.Second = addressOf(&Seen.Library.slot());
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

/// The time that a sample stands for. Time spent waiting for a processor is
/// spread like processor time, but cannot be told from sleep.
static uint64_t takeWeight(TreeThread &Self) {
  SamplerState &Last = Self.Sampler;
  uint64_t Sleeps = os::threadSleeps();
  uint64_t WallNs = Self.process().Clock.now();
  uint64_t CpuNs = os::threadCpuNs();
  uint64_t Wall = WallNs - min(WallNs, Last.WallNs + Last.WaitedNs);
  uint64_t Weight =
      Sleeps == Last.Sleeps ? Wall : min(Wall, CpuNs - Last.CpuNs);
  Last.WallNs = WallNs;
  Last.CpuNs = CpuNs;
  Last.CoarseNs = os::coarseMonotonicNs();
  Last.Sleeps = Sleeps;
  Last.WaitedNs = 0;
  Self.Record->CpuNs = Self.EarlierCpuNs + CpuNs;
  return Weight;
}

static void onSample(const os::Registers &Interrupted) {
  uintptr_t Address = Interrupted.ProgramCounter;
  TreeThread *Self = knownThread<TreeThread>();
  if (!Self || os::isSandboxed())
    return;
  Uninterrupted Guard;
  if (!Guard)
    return;
  uint64_t Weight = takeWeight(*Self);
  // That time is in no timed interval. Clearing the flag mends it after a
  // handler has jumped out of the runtime.
  if (Local.IsAccounting || Self->process().Clock.isStopped()) {
    Local.IsAccounting = false;
    return;
  }
  Observation Found = observe(*Self, sampledSpot(*Self), Address);
  // So that a run which is killed has its time up to here.
  account(*Self, *Found.In);
  setOwner(*Self, *Found.In);
  if (auto *Seen = attributionOf(*Self, Found, Weight)) {
    Seen->Samples += 1;
    Seen->SampledNs += Weight;
  }
}

/// Times an entry's own chain of loads and stores, on a block of one slot.
static void calibrateProbes(Process &P) {
  constexpr unsigned Calls = 1000;
  volatile abi2::Slot Only = {abi2::RefusesNoKey, 0, 0};
  volatile abi2::Slot *volatile Position = &Only;
  uint64_t Start = P.Clock.Monotonic();
  for (unsigned I = 0; I < Calls; ++I) {
    volatile abi2::Slot *From = Position;
    if (!From->RefusedKeys) {
      From->Count = From->Count + 1;
      Position = From + From->Callee;
    }
  }
  P.recording().Record->ProbePs = (P.Clock.Monotonic() - Start) * 1000 / Calls;
}

void startSampling(TreeThread &Self) {
  // A vfork child would get a timer that its parent takes for its own.
  if (!Self.process().isRecordingProcess())
    return;
  Self.Sampler.HasTried = true;
  ProcessLock Lock(Self.process());
  if (!Self.recording().Record->ProbePs && !os::isSandboxed())
    calibrateProbes(Self.process());
  if (os::isSandboxed() || !Self.process().Chosen.Samples ||
      !Self.Sampler.Timer.start(onSample)) {
    Self.recording().noteLoss(format::LossSamples);
    return;
  }
  Self.Record->TickNs = os::tickNs();
  takeWeight(Self);
}

uint64_t beginWait(TreeThread &Self) {
  return Self.Sampler.HasTried && !Self.process().Clock.isStopped()
             ? os::coarseMonotonicNs()
             : 0;
}

void endWait(TreeThread &Self, uint64_t BegunNs) {
  uint64_t EndedNs = os::coarseMonotonicNs();
  // A sample in the call has covered the time before it.
  uint64_t Since = max(BegunNs, Self.Sampler.CoarseNs);
  if (EndedNs <= Since || Self.process().Clock.isStopped())
    return;
  Uninterrupted Guard;
  if (!Guard)
    return;
  uint64_t Waited = EndedNs - Since;
  Self.Sampler.WaitedNs += Waited;
  Observation Found = observeLibraryCall(sampledSpot(Self));
  account(Self, *Found.In);
  if (auto *Seen = attributionOf(Self, Found, Waited))
    Seen->WaitNs += Waited;
}

} // namespace ppprofiler::rt
