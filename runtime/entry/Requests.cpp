#include "Requests.h"

#include "CallHooks.h"
#include "HeapHooks.h"
#include "OutsideRequests.h"
#include "Prepare.h"
#include "Tests.h"
#include "core/Control.h"
#include "core/Usage.h"
#include "os/LibcLocks.h"
#include "os/LoadedCode.h"
#include "os/SampleSource.h"

namespace ppprofiler::rt {

using abi::Request;

static uint64_t changeRecording(Process &P, Request Kind, uint64_t Argument) {
  Uninterrupted Guard;
  if (!Guard)
    return 0;
  switch (Kind) {
  case Request::Start:
    startRecording(P);
    break;
  case Request::Stop:
    stopRecording(P);
    break;
  case Request::Reset:
    resetRecording(P);
    resetHeap(P);
    break;
  case Request::Snapshot:
    return writeSnapshot(P, pointerAt<const char>(Argument));
  case Request::Abort:
    endRecording(P, format::Ending::Abort);
    break;
  case Request::ImmediateExit:
    excuseLibraryBuffers(P);
    endRecording(P, format::Ending::ImmediateExit);
    break;
  case Request::Exec:
    endRecording(P, format::Ending::Exec);
    break;
  case Request::ExecFailed:
    continueRecording(P);
    break;
  case Request::ForbidCycleCounter:
    giveUpCycleCounter(P);
    break;
  case Request::LockMemory:
  case Request::LimitChanged:
    fitIntoLimits(P, Kind == Request::LockMemory);
    break;
  case Request::Sandbox:
    enterSandbox(P, Argument == 1);
    break;
  default:
    break;
  }
  return 0;
}

/// Gives Where its Code, and the thread; null if either is not to be had.
static Thread *locateFrame(Process &P, const abi::Event &What, Frame &Where) {
  Where.Running = knownCode(P.Known, layoutOf(What));
  Thread *Self = knownThread();
  if (!Self || !Where.Running)
    Self =
        prepare(P, [&] { return Where.Running = addCode(P, layoutOf(What)); });
  if (!Self || !Where.Running)
    return nullptr;
  claimPosition(*Self);
  return Self;
}

static abi::BlockHeader *beginRegion(Thread &Self, Frame Where,
                                     const char *Name, bool HasOwnCounts) {
  Process &P = Self.process();
  Bytes Label = Name && *Name ? Name : "(unnamed region)";
  Function *Region = knownRegion(P, Label);
  // Names are the program's to choose, so they must not outgrow a full file.
  if (!Region && !Self.LostCalls)
    prepare(P, [&] {
      Region = internRegion(P, Label);
      return nullptr;
    });
  if (Region && HasOwnCounts && !Region->HasOwnCounts)
    Region->HasOwnCounts = true;
  if (Region)
    return P.Mode->beginRegion(Self, Where, *Region);
  P.recording().noteLoss(format::LossCalls);
  return nullptr;
}

static abi::BlockHeader *changeContext(Process &P, Request Kind,
                                       uint64_t Argument,
                                       const abi::Event &What,
                                       abi::BlockHeader *Block) {
  Frame Where = {nullptr, Block, What.From};
  // A child that only ends a region or leaves setjmp has no profile yet.
  bool BeginsRegion =
      Kind == Request::RegionBegin || Kind == Request::CountedRegionBegin;
  bool MayBegin = BeginsRegion || P.recording().Generation;
  Thread *Self = MayBegin ? locateFrame(P, What, Where) : nullptr;
  if (!Self)
    return nullptr;
  // Flat code is no part of a path, so its regions begin where the thread is.
  if (Where.Running->IsFlat)
    Where = {nullptr, nullptr, 0};
  if (BeginsRegion)
    return beginRegion(*Self, Where, pointerAt<const char>(Argument),
                       Kind == Request::CountedRegionBegin);
  if (Kind == Request::Test)
    return followTest(*Self, Where, *pointerAt<abi::TestEvent>(Argument));
  if (Kind == Request::RegionItems) {
    addItems(*Self, Where, *pointerAt<unsigned long>(Argument));
    return nullptr;
  }
  return Kind == Request::RegionEnd ? P.Mode->endRegion(*Self, Where)
                                    : P.Mode->resume(*Self, Where);
}

/// Zero if the new thread has already unmapped the place of its handle.
static uintptr_t readHandle(uintptr_t Place) {
  os::SignalsHeld Held;
  uintptr_t Handle = 0;
  return os::readMemory(&Handle, Place, sizeof(Handle)) ? Handle : 0;
}

static uint64_t beginLockWait(Thread &Self, const LockUse &Use,
                              const int *Owner) {
  Recorder &Mode = *Self.process().Mode;
  Mode.beginLockWait(Self, Use, Owner);
  return Mode.beginCall(Self, {CallKind::Waiting, 0, *Use.Told});
}

/// Call sites tell of locks where hooks cannot, as in a static program.
static uint64_t tellOfLock(Thread &Self, Request Kind, uintptr_t Lock,
                           const Frame &Where) {
  using format::WaitKind;
  Recorder &Mode = *Self.process().Mode;
  Mode.skipRequest(Self);
  if (areCallsHooked())
    return 0;
  switch (Kind) {
  case Request::MutexWaitBegin:
    if (os::mutexAt(Lock).isReenteredBy(Self.Tid))
      return 0;
    return beginLockWait(Self, {Lock, WaitKind::Mutex, &Where},
                         &os::mutexAt(Lock).Owner);
  case Request::ReadWaitBegin:
    return beginLockWait(Self, {Lock, WaitKind::ReadLock, &Where},
                         &os::sharedLockAt(Lock).Writer);
  case Request::WriteWaitBegin:
    return beginLockWait(Self, {Lock, WaitKind::WriteLock, &Where},
                         &os::sharedLockAt(Lock).Writer);
  case Request::ConditionWaitBegin:
    return beginLockWait(Self, {Lock, WaitKind::Condition, &Where}, nullptr);
  default:
    Mode.release(
        Self,
        {Lock, Kind == Request::Signal ? WaitKind::Condition : WaitKind::Mutex,
         &Where});
    return 0;
  }
}

/// The function that oneTBB calls to run a task. In the table of its virtual
/// functions, two destructors come first.
static uintptr_t bodyOfTask(uintptr_t Task) {
  constexpr size_t Execute = 2;
  return (*pointerAt<const uintptr_t *>(Task))[Execute];
}

/// For the requests that only tell how threads wait, and start each other.
static uint64_t tellOfThreads(Thread &Self, Request Kind, uint64_t Argument,
                              const abi::Event &What, abi::BlockHeader *Block) {
  Recorder &Mode = *Self.process().Mode;
  auto Where = [&]() -> Frame {
    return {knownCode(Self.process().Known, layoutOf(What)), Block, What.From,
            What.Told.Site};
  };
  switch (Kind) {
  case Request::MutexWaitBegin:
  case Request::ReadWaitBegin:
  case Request::WriteWaitBegin:
  case Request::ConditionWaitBegin:
  case Request::Signal:
  case Request::Release:
    return tellOfLock(Self, Kind, Argument, Where());
  case Request::WaitBegin:
    return Mode.beginCall(Self, {CallKind::Waiting, 0, Where()});
  case Request::BufferedBegin:
  case Request::VariadicBegin:
    return Mode.beginCall(Self, {CallKind::Buffered, 0, Where()});
  case Request::LockWaitEnd:
    // The fast path answers so for a mutex that its holder locks again.
    if (Argument == addressOf(Block))
      break;
    Mode.endLockWait(Self, /*HasFailed=*/false);
    [[fallthrough]];
  case Request::WaitEnd:
    Mode.endCall(Self, {CallKind::Waiting, 0, Where()}, Argument);
    break;
  case Request::BufferedEnd:
    Mode.endCall(Self, {CallKind::Buffered, 0, Where()}, Argument);
    break;
  case Request::Spawning:
    Mode.beginSpawn(Self, Argument);
    break;
  case Request::Spawned:
    Mode.endSpawn(Self, readHandle(Argument));
    break;
  case Request::HandOverTask:
    Mode.handOver(Self, bodyOfTask(Argument));
    break;
  default:
    Mode.handOver(Self, Argument);
  }
  return 0;
}

uint64_t serveRequest(Process &P, const abi::Event &What, uint64_t Argument,
                      abi::BlockHeader *Block) {
  Request Kind = What.Told.What;
  if (!P.IsOn)
    return 0;
  leaveParent(P);
  Thread *Self = knownThread();
  switch (Kind) {
  case Request::WaitBegin:
  case Request::BufferedBegin:
    // A hook would tell of the same call.
    if (areCallsHooked())
      return 0;
    if (Self)
      pollOutsideRequest(*Self);
    [[fallthrough]];
  case Request::VariadicBegin:
  case Request::WaitEnd:
  case Request::BufferedEnd:
  case Request::MutexWaitBegin:
  case Request::ReadWaitBegin:
  case Request::WriteWaitBegin:
  case Request::ConditionWaitBegin:
  case Request::LockWaitEnd:
  case Request::Signal:
  case Request::Release:
  case Request::Spawning:
  case Request::Spawned:
  case Request::HandOver:
  case Request::HandOverTask:
    return Self ? tellOfThreads(*Self, Kind, Argument, What, Block) : 0;
  case Request::PoolAllocated:
  case Request::PoolFreed:
    if (P.FirstFlags & format::ProcessHasHeap)
      notePoolBlock(P, *pointerAt<const abi::PoolBlock>(Argument),
                    Kind == Request::PoolAllocated,
                    {knownCode(P.Known, layoutOf(What)), Block, What.From});
    return 0;
  case Request::Jump:
    if (Self)
      P.Mode->checkpoint(*Self);
    return 0;
  case Request::ThreadRenamed:
    if (Self && P.isRecordingProcess())
      os::readThreadName(Self->Record->Name);
    return 0;
  case Request::TestRegistered:
    registerTest(P, *pointerAt<abi::TestEvent>(Argument));
    return 0;
  case Request::Forked:
    return 0;
  case Request::Exec:
    os::SampleSource::prepareForExec();
    return changeRecording(P, Kind, Argument);
  case Request::Cancelled:
    os::SampleSource::reclaimSignal();
    return 0;
  case Request::Start:
    changeRecording(P, Kind, Argument);
    [[fallthrough]];
  case Request::Switched:
    if (P.Clock.isStopped())
      return 0;
    [[fallthrough]];
  case Request::RegionBegin:
  case Request::CountedRegionBegin:
  case Request::RegionEnd:
  case Request::RegionItems:
  case Request::Test:
    return addressOf(changeContext(P, Kind, Argument, What, Block));
  default:
    return changeRecording(P, Kind, Argument);
  }
}

} // namespace ppprofiler::rt
