#include "Process.h"

#include "Facts.h"
#include "Locks.h"
#include "OutputFile.h"
#include "Thread.h"
#include "os/Features.h"
#include "os/Process.h"

namespace ppprofiler::rt {

/// The file takes no more than this part of what the program may have.
static uint64_t allowedAddressSpace() { return os::addressSpaceLimit() / 32; }
static uint64_t allowedLockedMemory() { return os::lockedMemoryLimit() / 8; }

void *Process::allocateMemory(size_t Size) {
  PPPROFILER_ASSERT(Local.HoldsLock);
  return Memory.allocate(Size);
}

bool Process::isRecordingProcess() const {
  return __atomic_load_n(&Current->Generation, __ATOMIC_ACQUIRE) &&
         (os::isSandboxed() || os::processId() == Current->Pid);
}

void fitIntoLimits(Process &P, bool WillLockMemory) {
  if (os::isSandboxed() || !P.isRecordingProcess())
    return;
  ProcessLock Lock(P);
  uint64_t Allowed =
      WillLockMemory ? allowedLockedMemory() : allowedAddressSpace();
  P.Chosen.MaxSize = min(P.Chosen.MaxSize, Allowed);
  P.recording().File.shrink(Allowed);
}

static bool writeProcessRecord(Process &P, format::Mode Mode) {
  constexpr size_t LongestHostName = 64;
  Bytes Host = os::hostName();
  Host.Size = min(Host.Size, LongestHostName);
  Recording &Now = P.recording();
  // Its size is the same in a forked child, whose blocks begin where they did.
  RecordBuilder<format::ProcessRecord> Record(Now.File,
                                              LongestHostName + P.Command.Size);
  if (!Record)
    return false;
  Record->Pid = Now.Pid;
  Record->ParentPid = os::parentProcessId();
  Record->ProcessGroup = os::processGroupId();
  Record->RecordingMode = Mode;
  Record->RankPlusOne = P.Chosen.RankPlusOne;
  Record->Flags = P.FirstFlags | format::ProcessCountsBranches;
  if (!os::System.KnowsThreadLibrary)
    Record->Flags |= format::ProcessLacksThreadLinks;
  Record->Losses = P.FirstLosses;
  Record->StartUnixNs = os::unixNs();
  Record->StartNs = P.Clock.now();
  Record->PausedNs = P.Clock.PausedNs;
  Record->StoppedAtNs = P.Clock.StoppedAtNs;
  Record->FileNameHash =
      format::hashOfFileName(P.OutputPath.begin(), P.OutputPath.end());
  Record->Host = Record.append(Host);
  Record->Command = Record.append(P.Command);
  Now.Record = Record.publish(format::Tag::Process);
  Now.File.endPreamble();
  return true;
}

bool openProfile(Process &P, format::Mode Mode, uint64_t Capacity,
                 RecordFile::Holds Contents) {
  os::Descriptor File = createOutputFile(P, "ppprofile.%e.%p.ppp");
  return File >= 0 &&
         P.recording().File.open(P, File, min(Capacity, allowedAddressSpace()),
                                 Contents) &&
         writeProcessRecord(P, Mode);
}

bool openProfileInMemory(Process &P, uint64_t Capacity) {
  return P.recording().File.openInMemory(
             P, min(Capacity, allowedAddressSpace())) &&
         writeProcessRecord(P, format::Mode::Profile);
}

void Recorder::leaveFile(Process &P, Thread *) { P.Mapped.replaceWithZeros(); }

void leaveParent(Process &P) {
  if (P.recording().HasLeftParent)
    return;
  Uninterrupted Guard;
  ProcessLock Lock(P);
  if (P.recording().HasLeftParent)
    return;
  P.recording().HasLeftParent = true;
  // Now, as the first instrumented call may be made by a vfork child.
  P.recording().Pid = os::processId();
  if (!P.Mapped.Start)
    return;
  // No probe may pass until the thread is known again.
  Local.Position = &NoPosition;
  P.Mode->leaveFile(P, Local.Self);
}

bool ensureRecording(Process &P) {
  PPPROFILER_ASSERT(Local.HoldsLock);
  Recording &Now = P.recording();
  if (Now.Generation || Now.Failed)
    return !Now.Failed;
  leaveParent(P);
  P.Chosen.MaxSize = min(P.Chosen.MaxSize, allowedAddressSpace());
  Now.Failed = os::isSandboxed() || !P.Mode->beginRecording(P);
  if (Now.Failed) {
    // A forked child's standard error often leads nowhere.
    if (P.Mapped.Record)
      __atomic_or_fetch(&P.Mapped.Record->Losses, format::LossChild,
                        __ATOMIC_RELAXED);
    P.IsOn = false;
    return false;
  }
  P.beginEpoch();
  // Last, as other threads take it to mean that all the rest is there.
  __atomic_store_n(&Now.Generation, ++P.Generations, __ATOMIC_RELEASE);
  recordOtherVersions(P);
  if (P.Chosen.Recording == Mode::Profile)
    recordProcessFacts(P);
  return true;
}

} // namespace ppprofiler::rt
