// What a process did between two copies of its file.

#include "estimate/ProfileReader.h"

#include "estimate/LockRecords.h"
#include "format/Cuts.h"
#include "format/History.h"
#include "format/TimeEvidence.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace ppprofiler {

static bool isLaterCopy(const format::ProcessRecord &Then,
                        const format::ProcessRecord &Now) {
  return Then.Pid == Now.Pid && StartTime(Then) == StartTime(Now) &&
         Then.End == format::Ending::Snapshot &&
         (Now.End != format::Ending::Snapshot || Now.EndNs >= Then.EndNs);
}

bool ProfileReader::addIntervals(ArrayRef<Recording> Earlier,
                                 ArrayRef<Recording> Later) {
  std::vector<std::pair<const Recording *, const ProcessRecords *>> Snapshots;
  for (const Recording &File : Earlier)
    for (const ProcessRecords &Then : File.processes())
      Snapshots.emplace_back(&File, &Then);
  bool FoundAny = false;
  for (const Recording &File : Later) {
    for (const ProcessRecords &Now : File.processes()) {
      auto Found = find_if(Snapshots, [&](const auto &Snapshot) {
        return isLaterCopy(*Snapshot.second->Process, *Now.Process);
      });
      if (Found != Snapshots.end()) {
        addInterval(File, Now, *Found->first, *Found->second);
        FoundAny = true;
      } else if (none_of(Snapshots, [&](const auto &Snapshot) {
                   return StartTime(*Snapshot.second->Process) ==
                          StartTime(*Now.Process);
                 })) {
        addProcess(File, Now);
      }
    }
  }
  return FoundAny;
}

static bool canBeCut(const Recording &File) {
  const format::ProcessRecord &Record = *File.processes().front().Process;
  return File.processes().size() == 1 && hasHistory(Record) &&
         Record.RecordingMode == format::Mode::Profile &&
         !hasFlag(Record, format::ProcessIsInterval);
}

/// None for a trace, a merged file, or a file from before format 3.
static std::optional<Recording> cutBetween(const Recording &Earlier,
                                           const Recording &Later) {
  if (!canBeCut(Earlier) || !canBeCut(Later))
    return std::nullopt;
  const ProcessRecords &Then = Earlier.processes().front();
  uint64_t ThenUnixNs = Then.Process->StartUnixNs +
                        lessOrZero(lastKnownNs(Then), Then.Process->StartNs);
  Baseline Before;
  cutInterval(Earlier, Before, ThenUnixNs, CutFor::Viewing);
  std::string Bytes = cutInterval(Later, Before, 0, CutFor::Viewing);
  return expectedToOptional(Recording::fromBuffer(
      MemoryBuffer::getMemBufferCopy(Bytes), Later.path()));
}

void ProfileReader::addInterval(const Recording &Later,
                                const ProcessRecords &Now,
                                const Recording &Earlier,
                                const ProcessRecords &Then) {
  assert(isLaterCopy(*Then.Process, *Now.Process) &&
         "both are copies of one process");
  size_t FirstThread = Result.Threads.size();
  if (std::optional<Recording> Cut = cutBetween(Earlier, Later)) {
    addProcess(*Cut, Cut->processes().front());
    Process &Own = Result.Processes.back();
    // The header tells the state of the process, as no file has this interval.
    Own.IsInterval = false;
    Own.IsRunning = Later.isLive();
    if (hasFlag(*Then.Process, format::ProcessHasSystemTime) &&
        hasFlag(*Now.Process, format::ProcessHasSystemTime)) {
      Own.CpuNs = lessOrZero(Now.Process->CpuNs, Then.Process->CpuNs);
      Own.SystemNs = lessOrZero(Now.Process->SystemNs, Then.Process->SystemNs);
    }
  } else {
    addDifference(Later, Now, Earlier, Then);
  }
  if (fieldOf(*Now.Process, &format::ProcessRecord::HeapPeaks) ==
      fieldOf(*Then.Process, &format::ProcessRecord::HeapPeaks)) {
    Process &Own = Result.Processes.back();
    Own.Metrics = Own.Metrics.without({Metric::Peak});
    for (Thread &Running : drop_begin(Result.Threads, FirstThread))
      Running.Tree.clear(Metric::Peak);
  }
}

/// Subtracts estimates, so a function that ran only earlier can get a little of
/// the time that is spread over a thread.
void ProfileReader::addDifference(const Recording &Later,
                                  const ProcessRecords &Now,
                                  const Recording &Earlier,
                                  const ProcessRecords &Then) {
  bool IsTrace = Now.Process->RecordingMode == format::Mode::Trace;
  size_t FirstThread = Result.Threads.size();
  addProcess(Later, Now, Then.Process->EndNs);
  // A trace's ring forgets, so its earlier copy says only where to begin.
  addProcess(Earlier, Then, Then.Process->EndNs);

  auto Threads = MutableArrayRef(Result.Threads).drop_front(FirstThread);
  assert(Threads.size() == Now.Threads.size() + Then.Threads.size() &&
         "both copies have all their threads");
  IdMap<const Thread *> OldThreads;
  for (auto [Record, Old] :
       zip(Then.Threads, Threads.drop_front(Now.Threads.size())))
    OldThreads.set(Record->Self, &Old);
  for (auto [Record, New] : zip(Now.Threads, Threads)) {
    const Thread *const *Old = OldThreads.find(Record->Self);
    if (!Old)
      continue;
    New.CpuNs = lessOrZero(New.CpuNs, (*Old)->CpuNs);
    if (const auto &Before = (*Old)->Away; New.Away && Before)
      New.Away = {lessOrZero(New.Away->RunnableNs, Before->RunnableNs),
                  lessOrZero(New.Away->BlockedNs, Before->BlockedNs)};
    else
      New.Away.reset();
    if (!IsTrace)
      New.Tree = growthSince((*Old)->Tree, New.Tree);
  }
  Result.Threads.resize(FirstThread + Now.Threads.size());

  Process Old = std::move(Result.Processes.back());
  Result.Processes.pop_back();
  Process &New = Result.Processes.back();
  New.Start.UnixNs += Old.WallNs;
  New.Start.ClockNs += Old.WallNs;
  New.WallNs = lessOrZero(New.WallNs, Old.WallNs);
  New.CpuNs = lessOrZero(New.CpuNs, Old.CpuNs);
  if (New.SystemNs && Old.SystemNs)
    New.SystemNs = lessOrZero(*New.SystemNs, *Old.SystemNs);
  else
    New.SystemNs.reset();
  New.OverheadNs = lessOrZero(New.OverheadNs, Old.OverheadNs);
  New.OutsideNs = lessOrZero(New.OutsideNs, Old.OutsideNs);
  New.Samples = lessOrZero(New.Samples, Old.Samples);
  subtractLockWaits(New.LockWaits, Old.LockWaits);
  New.MappedLiveBytes = lessOrZero(New.MappedLiveBytes, Old.MappedLiveBytes);
}

} // namespace ppprofiler
