// Where probes and notices arrive.

#include "Control.h"
#include "Locks.h"
#include "events/Csv.h"
#include "events/Trace.h"
#include "tree/Profile.h"
#include "tree/Sampler.h"
#include "tree/Timing.h"

namespace ppprofiler::rt {

using abi::Notice;

/// Sets up whatever this is the first use of: the file, the site or the thread.
/// The time that takes is charged to no function.
template <typename Registrar> static Site *prepare(Registrar Register) {
  bool Accounts = TheProcess.RecordingMode == Mode::Profile;
  if (Thread *Self = Accounts ? knownThread() : nullptr)
    checkpointProfile(*Self);
  Accounting Scope;
  Site *Registered = nullptr;
  {
    Uninterrupted Guard;
    if (Guard) {
      ProcessLock Lock;
      if (ensureRecording())
        Registered = Register();
      if (Registered && !knownThread() && !startThread(Registered))
        Registered = nullptr;
    }
  }
  // Such a thread may take over a hot fiber, and never call out again.
  if (Registered && Accounts && recording().ThreadCount > 1 &&
      TheProcess.Chosen.Samples && !TheProcess.Sandboxed &&
      !Local.Self->Sampler.HasTried)
    if (Uninterrupted Guard; Guard)
      startSampling(*Local.Self);
  if (!Registered)
    noteLoss(format::LossCalls);
  else if (Accounts)
    accountOverhead(*Local.Self);
  return Registered;
}

static Tokens enter(Thread &Self, const Site &Probe, uintptr_t FrameAddress) {
  switch (TheProcess.RecordingMode) {
  case Mode::Profile:
    return enterProfiled(Self, Probe);
  case Mode::Trace:
    return TraceStream::enter(Self, Probe, FrameAddress);
  case Mode::Csv:
    return CsvStream::enter(Self, Probe, FrameAddress);
  case Mode::Off:
    break;
  }
  return {0, 0};
}

Tokens ppprofilerEnter(abi::Site *Probe, const ProbeFrame *Frame) {
  Site *Known = knownSite(*Probe);
  if (!Known || !knownThread())
    Known = prepare([&] { return registerSite(*Probe, *Frame); });
  return Known ? enter(*Local.Self, *Known, Frame->frameAddress(Probe->Flags))
               : Tokens{0, 0};
}

void ppprofilerExit(abi::Token Token) {
  if (TheProcess.RecordingMode == Mode::Profile)
    exitProfiled(Token);
  else if (TheProcess.RecordingMode == Mode::Trace)
    TraceStream::exit(Token);
  else if (TheProcess.RecordingMode == Mode::Csv)
    CsvStream::exit(Token);
}

static abi::Token beginRegion(const char *Name) {
  Bytes Label = Name && *Name ? Name : "(unnamed region)";
  Site *Known = knownRegion(Label);
  if (!Known || !knownThread())
    Known = prepare([&] { return registerRegion(Label); });
  return Known ? enter(*Local.Self, *Known, 0).OfRow : 0;
}

static abi::Token endRegion() {
  Thread *Self = knownThread();
  if (!Self)
    return 0;
  if (TheProcess.RecordingMode == Mode::Profile)
    return endProfiledRegion(*Self);
  return TheProcess.RecordingMode == Mode::Trace ? TraceStream::endRegion(*Self)
                                                 : CsvStream::endRegion(*Self);
}

static uint64_t changeRecording(Notice Kind, uint64_t Argument) {
  Uninterrupted Guard;
  if (!Guard)
    return 0;
  switch (Kind) {
  case Notice::Start:
    startRecording();
    break;
  case Notice::Stop:
    stopRecording();
    break;
  case Notice::Reset:
    resetRecording();
    break;
  case Notice::Snapshot:
    return writeSnapshot(pointerAt<const char>(Argument));
  case Notice::Abort:
    endRecording(format::Ending::Abort);
    break;
  case Notice::ImmediateExit:
    endRecording(format::Ending::ImmediateExit);
    break;
  case Notice::Exec:
    endRecording(format::Ending::Exec);
    break;
  case Notice::ExecFailed:
    continueRecording();
    break;
  case Notice::Cancelled:
    if (!TheProcess.Sandboxed)
      CpuTimer::reclaimSignal();
    break;
  case Notice::LockMemory:
  case Notice::LimitChanged:
    fitIntoLimits(Kind == Notice::LockMemory);
    break;
  case Notice::Sandbox:
    enterSandbox(Argument == 1);
    break;
  default:
    // A notice from a later release.
    break;
  }
  return 0;
}

uint64_t ppprofilerNotify(uint64_t Argument, Notice Kind) {
  if (TheProcess.RecordingMode == Mode::Off)
    return 0;
  Thread *Self = knownThread();
  switch (Kind) {
  case Notice::WaitBegin:
    return Self ? beginWait(*Self) : 0;
  case Notice::WaitEnd:
    if (Self)
      endWait(*Self, Argument);
    return 0;
  case Notice::Jump:
    if (Self)
      checkpoint(*Self);
    return 0;
  case Notice::ThreadRenamed:
    if (Self && isRecordingProcess())
      refreshThreadRecord(*Self);
    return 0;
  case Notice::Switched:
    // This finds out whether the row is another thread's.
    if (Self && TheProcess.RecordingMode == Mode::Profile)
      currentNode(*Self);
    return 0;
  case Notice::CurrentRow:
    return Self ? Local.Current : 0;
  case Notice::RegionBegin:
    return beginRegion(pointerAt<const char>(Argument));
  case Notice::RegionEnd:
    return endRegion();
  default:
    return changeRecording(Kind, Argument);
  }
}

} // namespace ppprofiler::rt
