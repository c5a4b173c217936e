#include "Sampler.h"

#include "Timing.h"
#include "arch/ProbeCode.h"
#include "arch/Processor.h"
#include "core/Locks.h"
#include "os/Process.h"

namespace ppprofiler::rt {

static const Function *hostOf(const Node &N) {
  const Node *Host = &N;
  while (Host->Subject &&
         (Host->Subject->isInlined() || Host->Subject->isRegion()))
    Host = Host->Parent;
  return Host->Subject;
}

/// Link-time optimisation inlines a function together with its probe, whose
/// code range is then that of a caller.
static bool isInlinedIntoCaller(const Site &Probe, const Node &Caller) {
  for (const Node *Each = &Caller; Each->Subject; Each = Each->Parent)
    if (Each->Subject->CodeStart == Probe.Code.Start &&
        Each->Subject != Probe.Steps[0])
      return true;
  return false;
}

/// A leaf never makes itself current, and no function is current in its
/// prologue and epilogue. The address tells.
static Node &nodeAt(TreeThread &Self, Node &Current, uintptr_t Address) {
  Node *const Callers[] = {&Current, Self.Tree.Overflow};
  for (Node *Caller : Callers)
    for (Edge *Each = Caller ? Caller->Edges : nullptr; Each;
         Each = Each->NextOfCaller)
      if (Each->site().Code.contains(Address))
        return Each->site().Steps[0] == hostOf(Current) ||
                       isInlinedIntoCaller(Each->site(), Current)
                   ? Current
                   : *Each->Callee;
  return Current;
}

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

/// Its key is the owner's record and the observed node's id.
struct Attribution : PairKey {
  format::ShareRecord *Record;
};

} // namespace

/// Where the observations of N go, or those of the probes around it.
static format::ShareRecord *attributionOf(TreeThread &Self, Node &N,
                                          uint64_t Ns, bool OfProbes = false) {
  Node *Owner = ownerOfObserved(Self, N, Ns);
  if (!Owner || !N.Subject)
    return nullptr;
  PairKey Key = {addressOf(Owner->Record), OfProbes ? 0 : N.Record->Self};
  if (auto *Known = Self.Tree.Index.find<Attribution>(Key.First, Key.Second))
    return Known->Record;
  auto *Added =
      static_cast<Attribution *>(Self.allocateMemory(sizeof(Attribution)));
  RecordBuilder<format::ShareRecord> Record(Self);
  if (!Added || !Record)
    return nullptr;
  Record->Owner = Owner->Record->Self;
  Record->Node = Key.Second;
  *Added = {Key, Record.publish(format::Tag::Share)};
  Self.addToIndex(*Added);
  return Added->Record;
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
  Node &Current = adopt(*Self, ProbeTable::nodeAt(Local.Current));
  // So that a run which is killed has its time up to here.
  account(*Self, Current);
  setOwner(*Self, Current);
  // Other code, such as a JIT compiler's, may not be readable.
  bool InProbe = isInAttachedModule(Self->process(), Address) &&
                 arch::followsProbeInstruction(Address);
  Node &Found = nodeAt(*Self, Current, Address);
  if (auto *Seen = attributionOf(*Self, Found.IsHot ? Found : Current, Weight,
                                 InProbe)) {
    Seen->Samples += 1;
    Seen->SampledNs += Weight;
  }
}

/// Times the probe's own chain of loads and stores, on a table of one entry.
static void calibrateProbes(Process &P) {
  constexpr unsigned Calls = 1000;
  uint64_t Count = 0;
  volatile abi::Transition Entry = {nullptr, 0, &Count, 0};
  volatile abi::Token Current = 0;
  uint64_t Start = P.Clock.Monotonic();
  for (unsigned I = 0; I < Calls; ++I) {
    abi::Token Before = Current;
    volatile abi::Transition &Found = (&Entry)[Before];
    if (!Found.Probe) {
      arch::increment(*Found.Calls);
      Current = Found.Next;
    }
    Current = Before;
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
  Node &Current = adopt(Self, ProbeTable::nodeAt(Local.Current));
  account(Self, Current);
  if (auto *Seen = attributionOf(Self, Current, Waited))
    Seen->WaitNs += Waited;
}

} // namespace ppprofiler::rt
