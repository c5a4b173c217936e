#include "TreeRecorder.h"

#include "Context.h"
#include "Control.h"
#include "Profile.h"
#include "Sampler.h"
#include "Stacks.h"
#include "Timing.h"
#include "arch/ProbeEntries.h"
#include "core/Locks.h"
#include "os/Features.h"
#include "os/Process.h"

namespace ppprofiler::rt {

static TreeThread &own(Thread &Any) { return static_cast<TreeThread &>(Any); }

/// Beyond the cap, the file has room for the overflow nodes of many threads.
static constexpr uint64_t OverflowCapacity = 96 * Megabyte;

template <typename Visitor>
static void forEachThread(Process &P, Visitor Visit) {
  for (Thread *Each = P.recording().Threads; Each; Each = Each->Next)
    Visit(own(*Each));
}

Recorder::Handler TreeRecorder::handler() const {
  return arch::ppprofilerTreeEntry;
}

bool TreeRecorder::beginRecording(Process &P) {
  // About half of a call tree is in the file.
  if (!openProfile(P, format::Mode::Profile,
                   P.Chosen.MaxSize / 4 * 3 + OverflowCapacity,
                   RecordFile::Holds::Blocks))
    return false;
  if (os::System.HasFineCpuClock)
    P.recording().Record->Flags |= format::ProcessHasWaits;
  // Only a forked child has anything to forget.
  if (P.Generations) {
    zeroBytes(&State.Handed, sizeof(State.Handed));
    zeroBytes(&State.Locks, sizeof(State.Locks));
  }
  State.BlocksMigrate = false;
  State.EventNs = calibrateEvents(P);
  return true;
}

void TreeRecorder::leaveFile(Process &P, Thread *Forking) {
  leaveParentsBlocks(P, static_cast<TreeThread *>(Forking));
}

void TreeRecorder::pause(Process &P) {
  forEachThread(P, holdCounts);
  forEachThread(P, pauseFlatCounts);
}

void TreeRecorder::unpause(Process &P) {
  forEachThread(P, [](TreeThread &Each) {
    restoreCounters(Each);
    Each.StoppedIn = nullptr;
    unpauseFlatCounts(Each);
  });
}

void TreeRecorder::reset(Process &P) {
  forEachThread(P, clearCounts);
  forEachThread(P, clearFlatCounts);
}

void TreeRecorder::flush(Process &P) { forEachThread(P, restoreCounters); }

void TreeRecorder::prepareForSandbox(Process &P) {
  for (Thread *Each = P.recording().Threads; Each; Each = Each->Next) {
    if (own(*Each).Sampler.Timer.isRunning())
      P.recording().noteMissedSamples();
    own(*Each).Sampler.Timer.stop();
  }
}

Recorder::ThreadOrigin TreeRecorder::originOfThisThread(Process &P) {
  return rt::originOfThisThread(P, State.Handed);
}

Thread *TreeRecorder::makeThread(Process &P) {
  auto *Made = allocateThread<TreeThread>(P);
  if (Made)
    Made->Shared = &State;
  return Made;
}

bool TreeRecorder::beginThread(Thread &Any) {
  TreeThread &Self = own(Any);
  Self.Sampler.HasStarted = Self.Sampler.HasTried = false;
  noteThreadStart(Self);
  if (Self.ForkedFrom)
    inheritFlatBlocks(Self, own(*Self.ForkedFrom));
  if (!Self.Root)
    Self.Root = makeRootBlock(Self, Self.Tree.Root);
  if (!Self.Root)
    return false;
  // A forked child goes on inside the calls that its parent had open.
  Self.moveTo(Self.ForkedFrom ? **Self.Position : Self.Root->ownSlot());
  return true;
}

void TreeRecorder::endThread(Thread &Any) {
  TreeThread &Self = own(Any);
  forgetSpawn(Self);
  checkpointProfile(Self);
  setOwner(Self, Self.Tree.Root);
  Self.moveTo(Self.Root->ownSlot());
  // Nothing would stop a timer that a later destructor started.
  Self.Sampler.HasStarted = Self.Sampler.HasTried = true;
  Self.Sampler.Timer.stop();
}

abi2::BlockHeader *TreeRecorder::enter(Thread &Self, const Probe &Seen,
                                       abi2::Slot &From,
                                       uintptr_t ReturnAddress) {
  return enterProfiled(own(Self), Seen, From, ReturnAddress);
}

abi2::BlockHeader *TreeRecorder::step(Thread &Self, const Probe &Seen,
                                      abi2::BlockHeader &Header) {
  return stepProfiled(own(Self), Seen, Header);
}

void *TreeRecorder::enterFlat(Thread &Self, const Probe &Seen) {
  return enterFlatCode(own(Self), Seen);
}

void TreeRecorder::countTarget(Thread &Self, const Probe &Seen, void *Block,
                               uintptr_t Address) {
  countFlatTarget(own(Self), Seen, Block, Address);
}

void TreeRecorder::leave(Thread &Self, abi2::BlockHeader &Header) {
  leaveProfiled(own(Self), Header);
}

void TreeRecorder::skip(Thread &Parents, const abi2::Event *What,
                        abi2::BlockHeader &Header) {
  Block *Left = State.Map.find(Header);
  if (Left && Left->RestoresPosition &&
      (!What || (What->Flags & abi2::EventEnds)))
    own(Parents).moveTo(*Left->EnteredFrom);
}

abi2::BlockHeader *TreeRecorder::beginRegion(Thread &Self, Frame Where,
                                             Function &Region) {
  return beginProfiledRegion(own(Self), Where, Region);
}

abi2::BlockHeader *TreeRecorder::endRegion(Thread &Self, Frame Where) {
  return endProfiledRegion(own(Self), Where);
}

abi2::BlockHeader *TreeRecorder::resume(Thread &Self, Frame Where) {
  return resumeProfiled(own(Self), Where);
}

void TreeRecorder::checkpoint(Thread &Self) { checkpointProfile(own(Self)); }

uint64_t TreeRecorder::beginWait(Thread &Self) {
  return rt::beginWait(own(Self));
}

void TreeRecorder::endWait(Thread &Self, Frame Where, uint64_t Begun) {
  rt::endWait(own(Self), Where, Begun);
}

void TreeRecorder::beginLockWait(Thread &Self, uintptr_t Lock) {
  rt::beginLockWait(own(Self), Lock);
}

void TreeRecorder::endLockWait(Thread &Self, Frame Where) {
  rt::endLockWait(own(Self), Where);
}

void TreeRecorder::findLockWait(Thread &Self, Frame Where, uintptr_t Lock) {
  if (uint64_t Ns = rt::findLockWait(own(Self), Where, Lock))
    rt::endWait(own(Self), Where, os::coarseMonotonicNs() - Ns);
}

void TreeRecorder::release(Thread &Self, Frame Where, uintptr_t Lock) {
  releaseLock(own(Self), Where, Lock);
  allowFastPath(own(Self));
}

void TreeRecorder::beginSpawn(Thread &Self, uintptr_t Place) {
  rt::beginSpawn(own(Self), Place);
}

void TreeRecorder::endSpawn(Thread &Self, uintptr_t Handle) {
  rt::endSpawn(own(Self), Handle);
}

void TreeRecorder::handOver(Thread &Self, uintptr_t Function) {
  rt::handOver(own(Self), Function);
}

format::HeapRecord *TreeRecorder::heapRecord(Thread &Any) {
  TreeThread &Self = own(Any);
  Spot Position = currentSpot(Self);
  Node *In = &Position.node();
  if (In->Heap && !Self.process().Known.HasFlatCode)
    return In->Heap;
  Uninterrupted Guard;
  if (!Guard)
    return nullptr;
  In = observeCaller(Self, Position).In;
  if (!In->Heap) {
    RecordBuilder<format::HeapRecord> Record(Self);
    if (!Record)
      return nullptr;
    Record->Node = In->Subject ? In->id() : 0;
    Record->Thread = Self.Record->Self;
    In->Heap = Record.publish(format::Tag::Heap);
  }
  return In->Heap;
}

void TreeRecorder::beginSetup(Thread *Self) {
  if (Self)
    checkpoint(*Self);
  Local.IsAccounting = true;
  signalFence();
}

void TreeRecorder::endSetup(Thread *Self) {
  if (Self) {
    if (!own(*Self).Sampler.HasStarted)
      if (Uninterrupted Guard; Guard)
        startSampling(own(*Self));
    accountOverhead(own(*Self));
  }
  signalFence();
  Local.IsAccounting = false;
}

} // namespace ppprofiler::rt
