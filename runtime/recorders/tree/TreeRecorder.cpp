#include "TreeRecorder.h"

#include "Profile.h"
#include "Sampler.h"
#include "Timing.h"
#include "core/Locks.h"
#include "os/Process.h"

namespace ppprofiler::rt {

static TreeThread &own(Thread &Any) { return static_cast<TreeThread &>(Any); }

bool TreeRecorder::beginRecording(Process &P) {
  // Less than half of a call tree is in the file.
  if (!openProfile(P, format::Mode::Profile,
                   max(P.Chosen.MaxSize / 2, LeastCapacity)))
    return false;
  State = {false, calibrateEvents(P)};
  return true;
}

void TreeRecorder::prepareForSandbox(Process &P) {
  ProbeTable::reserveSpares();
  for (Thread *Each = P.recording().Threads; Each; Each = Each->Next) {
    if (own(*Each).Sampler.Timer.isRunning())
      P.recording().noteLoss(format::LossSamples);
    own(*Each).Sampler.Timer.stop();
  }
}

void TreeRecorder::forgetCode(Process &P, uintptr_t Start, uintptr_t End) {
  for (Thread *Each = P.recording().Threads; Each; Each = Each->Next)
    for (Thread *Holder = Each; Holder; Holder = Holder->ForkedFrom)
      own(*Holder).Tree.Hot.forget(Start, End);
}

Thread *TreeRecorder::makeThread(Process &P) {
  auto *Made = allocateThread<TreeThread>(P);
  if (!Made)
    return nullptr;
  Made->Shared = &State;
  Node &Root = Made->Tree.Root;
  Root.Home = Made;
  Root.Position = Made->Tree.Hot.addPosition(P.recording(), Root);
  return Root.Position ? Made : nullptr;
}

void TreeRecorder::beginThread(Thread &Self) {
  own(Self).Sampler.HasTried = false;
  // A forked child goes on inside the calls that its parent had open.
  if (!Self.ForkedFrom)
    Local.Current = own(Self).Tree.Root.Position;
}

void TreeRecorder::endThread(Thread &Any) {
  TreeThread &Self = own(Any);
  checkpointProfile(Self);
  setOwner(Self, Self.Tree.Root);
  Local.Current = Self.Tree.Root.Position;
  // Nothing would stop a timer that a later destructor started.
  Self.Sampler.HasTried = true;
  Self.Sampler.Timer.stop();
}

EntryContexts TreeRecorder::enter(Thread &Self, const Site &Probe, uintptr_t) {
  return enterProfiled(own(Self), Probe);
}

void TreeRecorder::exit(abi::Token Context) { exitProfiled(Context); }

abi::Token TreeRecorder::endRegion(Thread &Self) {
  return endProfiledRegion(own(Self));
}

void TreeRecorder::checkpoint(Thread &Self) { checkpointProfile(own(Self)); }

// This finds out whether the node is another thread's.
void TreeRecorder::switched(Thread &Self) { currentNode(own(Self)); }

uint64_t TreeRecorder::beginWait(Thread &Self) {
  return rt::beginWait(own(Self));
}

void TreeRecorder::endWait(Thread &Self, uint64_t Begun) {
  rt::endWait(own(Self), Begun);
}

void TreeRecorder::beginSetup(Thread *Self) {
  if (Self)
    checkpoint(*Self);
  Local.IsAccounting = true;
  signalFence();
}

void TreeRecorder::endSetup(Thread *Self) {
  if (Self) {
    // Such a thread may take over a hot fiber, and never call out again.
    if (Self->recording().ThreadCount > 1 && Self->process().Chosen.Samples &&
        !os::isSandboxed() && !own(*Self).Sampler.HasTried)
      if (Uninterrupted Guard; Guard)
        startSampling(own(*Self));
    accountOverhead(own(*Self));
  }
  signalFence();
  Local.IsAccounting = false;
}

} // namespace ppprofiler::rt
