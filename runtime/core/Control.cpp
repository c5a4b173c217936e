#include "Control.h"

#include "Locks.h"
#include "OutputFile.h"
#include "Thread.h"
#include "Usage.h"
#include "arch/Processor.h"
#include "layout/TimeRecords.h"
#include "os/Memory.h"
#include "os/Process.h"

namespace ppprofiler::rt {

static constexpr uint64_t SandboxReserve = 4 * Megabyte;
static constexpr unsigned MaxResetPasses = 8;

static void checkpointCaller() {
  if (Thread *Self = knownThread())
    Self->process().Mode->checkpoint(*Self);
}

static void publishPause(Process &P) {
  if (P.recording().Generation) {
    P.recording().Record->PausedNs = P.Clock.PausedNs;
    P.recording().Record->StoppedAtNs = P.Clock.StoppedAtNs;
    P.beginEpoch();
  }
}

void stopRecording(Process &P) {
  checkpointCaller();
  ProcessLock Lock(P);
  if (P.Clock.isStopped())
    return;
  pauseUsage(P);
  P.Clock.stop();
  publishPause(P);
  P.Mode->pause(P);
}

void startRecording(Process &P) {
  ProcessLock Lock(P);
  if (!P.Clock.isStopped())
    return;
  P.Mode->unpause(P);
  uint64_t PausedBefore = P.Clock.PausedNs;
  P.Clock.start();
  unpauseUsage(P, P.Clock.PausedNs - PausedBefore);
  publishPause(P);
  watchScratchBlocks(P.Scratch);
}

void clearCount(uint64_t &Count, uint64_t Cleared, bool MayRace) {
  for (unsigned Pass = 0; Pass < MaxResetPasses; ++Pass) {
    uint64_t Old = __atomic_exchange_n(&Count, Cleared, __ATOMIC_SEQ_CST);
    if (Old == Cleared)
      return;
    for (unsigned I = 0; MayRace && I < 16; ++I)
      arch::spinPause();
    if (__atomic_load_n(&Count, __ATOMIC_SEQ_CST) < Old)
      return;
  }
}

static void clearRecord(const Recording &Now, format::RecordHeader &Header) {
  using namespace format;
  if (Header.Kind == Tag::Edge) {
    clearCount(reinterpret_cast<EdgeRecord &>(Header).Calls, 0,
               Now.ThreadCount > 1);
    reinterpret_cast<SlotEdgeRecord &>(Header).HeldCalls = 0;
  } else if (Header.Kind == Tag::Node) {
    auto &Each = reinterpret_cast<NodeRecord &>(Header);
    Each.TimedCalls = Each.RegionNs = Each.LongestNs = Each.WaitNs =
        Each.BlockedNs = Each.BeforeSamplesNs = 0;
  } else if (Header.Kind == Tag::Target) {
    clearCount(reinterpret_cast<TargetRecord &>(Header).Calls, 0,
               Now.ThreadCount > 1);
  } else if (Header.Kind == Tag::LockWait) {
    auto &Each = reinterpret_cast<LockWaitRecord &>(Header);
    Each.Waits = Each.WaitNs = Each.LongestNs = Each.LongestHoldNs = 0;
  } else if (Header.Kind == Tag::Time) {
    auto &Each = reinterpret_cast<TimeRecord &>(Header);
    Each.Samples = 0;
    Each.UserNs = Each.SystemNs = Each.WaitNs = Each.SquaresUs =
        Each.BufferedNs = Each.Faults = Each.FaultNs = 0;
  } else if (Header.Kind == Tag::Region) {
    reinterpret_cast<RegionRecord &>(Header).Items = 0;
  } else if (Header.Kind == Tag::RegionCounts) {
    zeroBytes(&reinterpret_cast<RegionCountsRecord &>(Header) + 1,
              Header.Size - sizeof(RegionCountsRecord));
  } else if (Header.Kind == Tag::RegionTarget) {
    reinterpret_cast<RegionTargetRecord &>(Header).Calls = 0;
  } else if (Header.Kind == Tag::Durations) {
    auto &Each = reinterpret_cast<DurationsRecord &>(Header);
    zeroBytes(Each.Buckets, sizeof(Each.Buckets));
  } else if (Header.Kind == Tag::Thread) {
    auto &Each = reinterpret_cast<ThreadRecord &>(Header);
    Each.OverheadNs = 0;
    Each.StartNs = Each.AccountedNs = Each.RecentSinceNs = Now.Record->StartNs;
    Each.Recent = {};
  }
}

void resetRecording(Process &P) {
  checkpointCaller();
  ProcessLock Lock(P);
  Recording &Now = P.recording();
  if (!Now.Generation)
    return;
  Now.Record->StartNs = P.Clock.now();
  Now.Record->StartUnixNs = os::unixNs();
  Now.Record->Losses &= ~format::LossTraceStart;
  resetUsage(P);
  Now.File.forEachRecord(
      [&](format::RecordHeader &Header) { clearRecord(Now, Header); });
  P.Mode->reset(P);
  P.beginEpoch();
}

/// What a reader cannot work out for itself when a file stops changing.
static void settle(Process &P, format::ProcessRecord &Record,
                   format::Ending How) {
  Record.EndNs = P.Clock.now();
  settleUsage(P, Record);
  P.Mode->flush(P);
  Record.End = How;
}

bool writeSnapshot(Process &P, Bytes Pattern) {
  if (os::isSandboxed() || Pattern.empty())
    return false;
  checkpointCaller();
  ProcessLock Lock(P);
  if (!ensureRecording(P) || !P.recording().File.isOnDisk())
    return false;
  RecordFile &Source = P.recording().File;
  uint64_t Size = Source.size();
  auto *Copy = static_cast<char *>(os::mapPages(Size));
  if (!Copy)
    return false;
  format::ProcessRecord Settled;
  copyBytes(&Settled, P.recording().Record, sizeof(Settled));
  settle(P, Settled, format::Ending::Snapshot);
  // Record by record, header first, as other threads go on writing.
  copyBytes(Copy, Source.start(), sizeof(format::FileHeader));
  Source.forEachRecord([&](format::RecordHeader &Header) {
    format::RecordHeader Seen = Header;
    __atomic_thread_fence(__ATOMIC_ACQUIRE);
    char *To = Copy + (addressOf(&Header) - addressOf(Source.start()));
    copyBytes(To, &Header, Seen.Size);
    copyBytes(To, &Seen, sizeof(Seen));
  });
  copyBytes(Copy + sizeof(format::FileHeader), &Settled, sizeof(Settled));

  os::Descriptor File = createSnapshotFile(P, Pattern);
  bool Written = File >= 0 && os::writeAll(File, {Copy, Size}) == 0;
  if (File >= 0)
    os::closeFile(File);
  os::unmapPages(Copy, Size);
  return Written;
}

void endRecording(Process &P, format::Ending How) {
  if (!P.isRecordingProcess())
    return;
  checkpointCaller();
  ProcessLock Lock(P);
  settle(P, *P.recording().Record, How);
  P.recording().File.trim();
}

void continueRecording(Process &P) {
  if (!P.isRecordingProcess())
    return;
  ProcessLock Lock(P);
  format::ProcessRecord &Record = *P.recording().Record;
  Record.End = format::Ending::Unknown;
  Record.EndNs = Record.CpuNs = 0;
  Record.Flags &= ~format::ProcessHasSystemTime;
}

void enterSandbox(Process &P, bool IsStrict) {
  ProcessLock Lock(P);
  if (os::isSandboxed() || !ensureRecording(P) || !P.isRecordingProcess())
    return;
  P.Mode->prepareForSandbox(P);
  P.recording().Record->Flags &= ~format::ProcessHasWaits;
  P.recording().File.reserve(SandboxReserve);
  P.Memory.reserve(4 * SandboxReserve);
  os::enterSandbox();
  if (IsStrict)
    giveUpCycleCounter(P);
}

void giveUpCycleCounter(Process &P) {
  ProcessLock Lock(P);
  P.Mode->giveUpCycleCounter(P);
  os::forbidCycleCounter();
  P.beginEpoch();
}

} // namespace ppprofiler::rt
