#include "Process.h"

#include "Locks.h"
#include "OutputFile.h"
#include "os/Process.h"

namespace ppprofiler::rt {

/// The file takes no more than this part of what the program may have.
static uint64_t allowedAddressSpace() { return os::addressSpaceLimit() / 32; }
static uint64_t allowedLockedMemory() { return os::lockedMemoryLimit() / 8; }

bool Process::isRecordingProcess() const {
  return Current->Generation &&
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
  Bytes Host = os::hostName();
  Recording &Now = P.recording();
  RecordBuilder<format::ProcessRecord> Record(Now.File,
                                              Host.Size + P.Command.Size);
  if (!Record)
    return false;
  Record->Pid = Now.Pid;
  Record->ParentPid = os::parentProcessId();
  Record->ProcessGroup = os::processGroupId();
  Record->RecordingMode = Mode;
  Record->StartUnixNs = os::unixNs();
  Record->StartNs = P.Clock.now();
  Record->PausedNs = P.Clock.PausedNs;
  Record->StoppedAtNs = P.Clock.StoppedAtNs;
  Record->Host = Record.append(Host);
  Record->Command = Record.append(P.Command);
  Now.Record = Record.publish(format::Tag::Process);
  return true;
}

bool openProfile(Process &P, format::Mode Mode, uint64_t Capacity) {
  os::Descriptor File = createOutputFile(P, "ppprofile.%e.%p.ppp");
  return File >= 0 &&
         P.recording().File.open(P, File,
                                 min(Capacity, allowedAddressSpace())) &&
         writeProcessRecord(P, Mode);
}

bool openProfileInMemory(Process &P, uint64_t Capacity) {
  return P.recording().File.openInMemory(
             P, min(Capacity, allowedAddressSpace())) &&
         writeProcessRecord(P, format::Mode::Profile);
}

bool ensureRecording(Process &P) {
  Recording &Now = P.recording();
  if (Now.Generation || Now.Failed)
    return !Now.Failed;
  Now.Pid = os::processId();
  P.Chosen.MaxSize = min(P.Chosen.MaxSize, allowedAddressSpace());
  Now.Failed = os::isSandboxed() || !P.Mode->beginRecording(P);
  if (Now.Failed) {
    // A forked child's standard error often leads nowhere.
    if (P.MappedRecord)
      __atomic_or_fetch(&P.MappedRecord->Losses, format::LossChild,
                        __ATOMIC_RELAXED);
    P.IsOn = false;
    updateGates(P);
    return false;
  }
  P.MappedRecord = Now.Record;
  P.beginEpoch();
  // Last, as other threads take it to mean that all the rest is there.
  __atomic_store_n(&Now.Generation, ++P.Generations, __ATOMIC_RELEASE);
  return true;
}

} // namespace ppprofiler::rt
