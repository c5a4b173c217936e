#include "Control.h"

#include "Locks.h"
#include "OutputFile.h"
#include "events/Csv.h"
#include "events/Trace.h"
#include "tree/Profile.h"
#include "tree/Timing.h"

#include <sys/mman.h>

namespace ppprofiler::rt {

static constexpr uint64_t SandboxReserve = 4 * Megabyte;
static constexpr unsigned MaxResetPasses = 8;

void checkpoint(Thread &Self) {
  if (TheProcess.RecordingMode == Mode::Profile) {
    checkpointProfile(Self);
  } else if (TheProcess.RecordingMode == Mode::Csv) {
    CsvStream::checkpoint(Self);
  } else {
    TraceStream::checkpoint(Self);
    Self.Record->AccountedNs = now();
  }
}

void leaveAllRows(Thread &Self) {
  checkpoint(Self);
  if (TheProcess.RecordingMode == Mode::Profile)
    setOwner(Self, Self.Tree.Root);
  else if (TheProcess.RecordingMode == Mode::Csv)
    CsvStream::leaveAll(Self);
  else
    TraceStream::leaveAll(Self);
  Local.Current = outermostToken(Self);
}

static void checkpointCaller() {
  if (Thread *Self = knownThread())
    checkpoint(*Self);
}

static void publishPause() {
  if (recording().Generation) {
    recording().Record->PausedNs = TheProcess.PausedNs;
    recording().Record->StoppedAtNs = TheProcess.StoppedAtNs;
    beginEpoch();
  }
  updateGates();
}

void stopRecording() {
  checkpointCaller();
  ProcessLock Lock;
  TheProcess.StoppedAtNs = now();
  publishPause();
}

void startRecording() {
  ProcessLock Lock;
  uint64_t StoppedAt = TheProcess.StoppedAtNs;
  if (!StoppedAt)
    return;
  TheProcess.PausedNs = readMonotonic() - StoppedAt;
  __atomic_store_n(&TheProcess.StoppedAtNs, 0, __ATOMIC_RELEASE);
  publishPause();
}

template <typename Visitor> static void forEachRecord(Visitor Visit) {
  RecordFile &File = recording().File;
  char *End = File.start() + File.size();
  char *Padding = nullptr;
  for (char *At = File.start() + sizeof(format::FileHeader); At < End;) {
    auto *Header = reinterpret_cast<format::RecordHeader *>(At);
    uint32_t Size = __atomic_load_n(&Header->Size, __ATOMIC_ACQUIRE);
    if (Size && Padding) {
      // Its owner may have begun a record in what was just taken for padding.
      char *Earlier = Padding;
      while (!__atomic_load_n(reinterpret_cast<uint64_t *>(Earlier),
                              __ATOMIC_ACQUIRE))
        Earlier += format::RecordAlignment;
      At = Earlier;
      Padding = nullptr;
    } else if (Size) {
      Visit(*Header);
      At += Size;
    } else {
      Padding = Padding ? Padding : At;
      At += format::RecordAlignment;
    }
  }
}

/// Another thread may be in the middle of adding one, and put the old count
/// back.
static void clearCount(uint64_t &Count) {
  for (unsigned Pass = 0; Pass < MaxResetPasses; ++Pass) {
    uint64_t Old = __atomic_exchange_n(&Count, 0, __ATOMIC_SEQ_CST);
    if (Old == 0)
      return;
    for (unsigned I = 0; recording().ThreadCount > 1 && I < 16; ++I)
      spinPause();
    if (__atomic_load_n(&Count, __ATOMIC_SEQ_CST) < Old)
      return;
  }
}

static void clearRecord(format::RecordHeader &Header) {
  using namespace format;
  if (Header.Kind == Tag::Edge) {
    clearCount(reinterpret_cast<EdgeRecord &>(Header).Calls);
  } else if (Header.Kind == Tag::Node) {
    auto &Each = reinterpret_cast<NodeRecord &>(Header);
    Each.TimedCalls = Each.RegionNs = Each.LongestNs = 0;
  } else if (Header.Kind == Tag::Share) {
    auto &Each = reinterpret_cast<ShareRecord &>(Header);
    Each.Samples = Each.SampledNs = Each.WaitNs = 0;
  } else if (Header.Kind == Tag::Durations) {
    auto &Each = reinterpret_cast<DurationsRecord &>(Header);
    zeroBytes(Each.Buckets, sizeof(Each.Buckets));
  } else if (Header.Kind == Tag::Thread) {
    auto &Each = reinterpret_cast<ThreadRecord &>(Header);
    Each.OverheadNs = 0;
    Each.StartNs = Each.AccountedNs = recording().Record->StartNs;
  }
}

void resetRecording() {
  checkpointCaller();
  ProcessLock Lock;
  Recording &Now = recording();
  if (!Now.Generation)
    return;
  Now.Record->StartNs = now();
  Now.Record->StartUnixNs = readClock(CLOCK_REALTIME_COARSE);
  Now.Record->Losses &= ~format::LossTraceStart;
  if (!TheProcess.Sandboxed)
    Now.CpuNsAtReset = readClock(CLOCK_PROCESS_CPUTIME_ID);
  forEachRecord(clearRecord);
  if (TheProcess.RecordingMode == Mode::Trace)
    restartTrace();
  beginEpoch();
}

/// What a reader cannot work out for itself when a file stops changing.
static void settle(format::ProcessRecord &Record, format::Ending How) {
  Record.EndNs = now();
  if (!TheProcess.Sandboxed) {
    Record.CpuNs =
        readClock(CLOCK_PROCESS_CPUTIME_ID) - recording().CpuNsAtReset;
    for (Thread *Each = recording().Threads; Each; Each = Each->Next) {
      if (Each == Local.Self)
        refreshThreadRecord(*Each);
      else if (!(Each->Record->Flags & format::ThreadEnded))
        refreshOtherThread(*Each);
    }
  }
  if (TheProcess.RecordingMode == Mode::Trace)
    refineTraceClock();
  Record.End = How;
}

bool writeSnapshot(Bytes Pattern) {
  if (TheProcess.Sandboxed || TheProcess.RecordingMode == Mode::Csv ||
      Pattern.empty())
    return false;
  checkpointCaller();
  ProcessLock Lock;
  if (!ensureRecording())
    return false;
  RecordFile &Source = recording().File;
  uint64_t Size = Source.size();
  auto *Copy = static_cast<char *>(mapPages(Size));
  if (!Copy)
    return false;
  format::ProcessRecord Settled;
  copyBytes(&Settled, recording().Record, sizeof(Settled));
  settle(Settled, format::Ending::Snapshot);
  // Record by record, header first, as other threads go on writing.
  copyBytes(Copy, Source.start(), sizeof(format::FileHeader));
  forEachRecord([&](format::RecordHeader &Header) {
    format::RecordHeader Seen = Header;
    char *To = Copy + (addressOf(&Header) - addressOf(Source.start()));
    copyBytes(To, &Header, Seen.Size);
    copyBytes(To, &Seen, sizeof(Seen));
  });
  copyBytes(Copy + sizeof(format::FileHeader), &Settled, sizeof(Settled));

  long File = createSnapshotFile(Pattern);
  bool Written = File >= 0 && writeAll(File, {Copy, Size}) == 0;
  if (File >= 0)
    sys(SYS_close, File);
  sys(SYS_munmap, Copy, Size);
  return Written;
}

void endRecording(format::Ending How) {
  if (!isRecordingProcess())
    return;
  checkpointCaller();
  ProcessLock Lock;
  settle(*recording().Record, How);
  recording().File.trim();
}

void continueRecording() {
  if (!isRecordingProcess())
    return;
  ProcessLock Lock;
  format::ProcessRecord &Record = *recording().Record;
  Record.End = format::Ending::Unknown;
  Record.EndNs = Record.CpuNs = 0;
}

void enterSandbox(bool IsStrict) {
  ProcessLock Lock;
  if (TheProcess.Sandboxed || !ensureRecording() || !isRecordingProcess())
    return;
  Recording &Now = recording();
  if (TheProcess.RecordingMode == Mode::Csv)
    warn(outputPath(), " will be incomplete: the program filters system calls");
  Now.File.reserve(SandboxReserve);
  TheProcess.Memory.reserve(4 * SandboxReserve);
  ProbeTable::reserveSpares();
  for (Thread *Each = Now.Threads; Each; Each = Each->Next) {
    if (Each->Sampler.Timer.isRunning())
      noteLoss(format::LossSamples);
    Each->Sampler.Timer.stop();
  }
  TheProcess.Sandboxed = true;
  if (IsStrict) {
    TheProcess.StrictlySandboxed = true;
    TheTraceClock.UsesCounter = false;
    beginEpoch();
  }
}

} // namespace ppprofiler::rt
