// Where probes and requests arrive.

#include "Instance.h"
#include "arch/ProbeEntries.h"
#include "core/Control.h"
#include "core/Locks.h"
#include "core/Thread.h"
#include "os/CpuTimer.h"

namespace ppprofiler::rt {

using Request = abi::Notice;

/// Sets up whatever this is the first use of: the file, the site or the thread.
template <typename Registrar>
static Site *prepare(Process &P, Registrar Register) {
  P.Mode->beginSetup(knownThread());
  Site *Registered = nullptr;
  if (Uninterrupted Guard; Guard) {
    ProcessLock Lock(P);
    if (ensureRecording(P))
      Registered = Register();
    if (Registered && !knownThread() && !startThread(P, Registered))
      Registered = nullptr;
  }
  if (!Registered)
    P.recording().noteLoss(format::LossCalls);
  P.Mode->endSetup(Registered ? Local.Self : nullptr);
  return Registered;
}

extern "C" EntryContexts ppprofilerEnter(abi::Site *Probe,
                                         const arch::ProbeFrame *Frame) {
  Process &P = TheProcess;
  Site *Known = knownSite(P, *Probe);
  if (!Known || !knownThread())
    Known = prepare(P, [&] {
      return registerSite(P, *Probe, Frame->probeAddress(Probe->Flags));
    });
  if (!Known || !P.IsOn)
    return {0, 0};
  return P.Mode->enter(*Local.Self, *Known, Frame->frameAddress(Probe->Flags));
}

extern "C" void ppprofilerExit(abi::Token Context) {
  if (TheProcess.IsOn)
    TheProcess.Mode->exit(Context);
}

static abi::Token beginRegion(Process &P, const char *Name) {
  Bytes Label = Name && *Name ? Name : "(unnamed region)";
  Site *Known = knownRegion(P, Label);
  if (!Known || !knownThread())
    Known = prepare(P, [&] { return registerRegion(P, Label); });
  return Known ? P.Mode->enter(*Local.Self, *Known, 0).Entered : 0;
}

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
    break;
  case Request::Snapshot:
    return writeSnapshot(P, pointerAt<const char>(Argument));
  case Request::Abort:
    endRecording(P, format::Ending::Abort);
    break;
  case Request::ImmediateExit:
    endRecording(P, format::Ending::ImmediateExit);
    break;
  case Request::Exec:
    endRecording(P, format::Ending::Exec);
    break;
  case Request::ExecFailed:
    continueRecording(P);
    break;
  case Request::Cancelled:
    os::CpuTimer::reclaimSignal();
    break;
  case Request::LockMemory:
  case Request::LimitChanged:
    fitIntoLimits(P, Kind == Request::LockMemory);
    break;
  case Request::Sandbox:
    enterSandbox(P, Argument == 1);
    break;
  default:
    // A request from a later release.
    break;
  }
  return 0;
}

extern "C" uint64_t ppprofilerNotify(uint64_t Argument, Request Kind) {
  Process &P = TheProcess;
  if (!P.IsOn)
    return 0;
  Thread *Self = knownThread();
  switch (Kind) {
  case Request::WaitBegin:
    return Self ? P.Mode->beginWait(*Self) : 0;
  case Request::WaitEnd:
    if (Self)
      P.Mode->endWait(*Self, Argument);
    return 0;
  case Request::Jump:
    if (Self)
      P.Mode->checkpoint(*Self);
    return 0;
  case Request::ThreadRenamed:
    if (Self && P.isRecordingProcess())
      refreshThreadRecord(*Self);
    return 0;
  case Request::Switched:
    if (Self)
      P.Mode->switched(*Self);
    return 0;
  case Request::CurrentRow:
    return Self ? Local.Current : 0;
  case Request::RegionBegin:
    return beginRegion(P, pointerAt<const char>(Argument));
  case Request::RegionEnd:
    return Self ? P.Mode->endRegion(*Self) : 0;
  default:
    return changeRecording(P, Kind, Argument);
  }
}

} // namespace ppprofiler::rt
