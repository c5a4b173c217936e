#include "Process.h"

#include "Catalog.h"
#include "Locks.h"
#include "OutputFile.h"
#include "Warning.h"
#include "events/Csv.h"
#include "events/Trace.h"
#include "platform/Syscall.h"
#include "tree/Timing.h"

#include <sys/utsname.h>

namespace ppprofiler::rt {

Process TheProcess;

/// Room for the names of functions, and for their counts past the cap.
static constexpr uint64_t LeastCapacity = 16 * Megabyte;
/// The part of a limited address space that the file may take.
static constexpr uint64_t AddressSpaceDivisor = 32;
static constexpr uint64_t LockedMemoryDivisor = 8;

void noteLoss(format::Loss What) {
  format::ProcessRecord *Record = recording().Record;
  if (Record && !(Record->Losses & What))
    __atomic_or_fetch(&Record->Losses, What, __ATOMIC_RELAXED);
}

bool isRecordingProcess() {
  return recording().Generation &&
         (TheProcess.Sandboxed || sys(SYS_getpid) == recording().Pid);
}

void fitIntoLimits(bool WillLockMemory) {
  if (TheProcess.Sandboxed || !isRecordingProcess())
    return;
  ProcessLock Lock;
  uint64_t Allowed = WillLockMemory
                         ? limitOf(RLIMIT_MEMLOCK) / LockedMemoryDivisor
                         : limitOf(RLIMIT_AS) / AddressSpaceDivisor;
  TheProcess.Chosen.MaxSize = lesser(TheProcess.Chosen.MaxSize, Allowed);
  recording().File.shrink(Allowed);
}

static uint64_t chooseCapacity() {
  Settings &Chosen = TheProcess.Chosen;
  uint64_t Allowed = limitOf(RLIMIT_AS) / AddressSpaceDivisor;
  Chosen.MaxSize = lesser(Chosen.MaxSize, Allowed);
  // Less than half of a call tree is in the file.
  uint64_t Wanted = TheProcess.RecordingMode == Mode::Trace
                        ? Chosen.TraceSize + LeastCapacity
                        : greater(Chosen.MaxSize / 2, LeastCapacity);
  return lesser(Wanted, Allowed);
}

static bool writeProcessRecord() {
  static utsname System;
  sys(SYS_uname, &System);
  Bytes Host = System.nodename;
  Recording &Now = recording();
  RecordBuilder<format::ProcessRecord> Record(
      Now.File, Host.Size + TheProcess.Command.Size);
  if (!Record)
    return false;
  Record->Pid = Now.Pid;
  Record->ParentPid = sys(SYS_getppid);
  Record->ProcessGroup = sys(SYS_getpgid, 0);
  Record->RecordingMode = TheProcess.RecordingMode == Mode::Trace
                              ? format::Mode::Trace
                              : format::Mode::Profile;
  Record->StartUnixNs = readClock(CLOCK_REALTIME);
  Record->StartNs = now();
  Record->PausedNs = TheProcess.PausedNs;
  Record->StoppedAtNs = TheProcess.StoppedAtNs;
  Record->Host = Record.append(Host);
  Record->Command = Record.append(TheProcess.Command);
  Now.Record = Record.publish(format::Tag::Process);
  return true;
}

static bool openOutput() {
  RecordFile &File = recording().File;
  if (TheProcess.RecordingMode == Mode::Csv)
    return openCsv() && File.openInMemory(chooseCapacity());
  long Descriptor = createOutputFile(TheProcess.Chosen.FilePattern);
  return Descriptor >= 0 && File.open(Descriptor, chooseCapacity());
}

bool ensureRecording() {
  Recording &Now = recording();
  if (Now.Generation || Now.Failed)
    return !Now.Failed;
  if (!TheProcess.Sandboxed)
    Now.Pid = static_cast<int>(sys(SYS_getpid));
  Now.Failed = TheProcess.Sandboxed || !openOutput() || !writeProcessRecord();
  if (Now.Failed) {
    TheProcess.RecordingMode = Mode::Off;
    updateGates();
    return false;
  }
  if (TheProcess.RecordingMode == Mode::Trace)
    startTraceClock();
  else
    calibrateEvents();
  beginEpoch();
  __atomic_store_n(&Now.Generation, ++TheProcess.Generations, __ATOMIC_RELEASE);
  return true;
}

} // namespace ppprofiler::rt
