// Finds the part of each process that lies in the chosen span of a run.

#include "estimate/ProfileReader.h"
#include "format/History.h"
#include "format/TimeEvidence.h"
#include "support/Failure.h"
#include "support/Text.h"

using namespace llvm;

namespace ppprofiler {

namespace {

struct Life {
  const Recording *File;
  const ProcessRecords *Records;
  /// These two are on its recording clock.
  TimeSpan Whole;
  /// None if it has no history at all.
  std::optional<uint64_t> KeptSinceNs;
  /// From the start of the run to its own.
  uint64_t OffsetNs = 0;

  uint64_t inRun(uint64_t Ns) const { return Ns - Whole.FromNs + OffsetNs; }
};

} // namespace

static Life lifeOf(const Recording &File, const ProcessRecords &Records) {
  const format::ProcessRecord &Record = *Records.Process;
  if (Record.RecordingMode == format::Mode::Trace) {
    FunctionLabels None;
    Trace Events(File, Records, None);
    return {&File,
            &Records,
            {Record.StartNs, Events.endNs()},
            Events.completeSinceNs()};
  }
  return {&File,
          &Records,
          {Record.StartNs, lastKnownNs(Records)},
          hasHistory(Record) ? std::optional(historySinceNs(Record))
                             : std::nullopt};
}

static Error checkIsKept(const Life &Own, TimeSpan Span, uint64_t RunNs) {
  if (!Own.KeptSinceNs)
    return failure(Own.File->path() +
                   ": has no history, so no span can be chosen; release 1 "
                   "kept none, and merge with a filter leaves it out");
  if (Span.FromNs >= *Own.KeptSinceNs)
    return Error::success();
  uint64_t SinceNs = Own.inRun(*Own.KeptSinceNs);
  bool IsTrace = Own.Records->Process->RecordingMode == format::Mode::Trace;
  return failure(Own.File->path() +
                 ": that span is no longer kept; its history holds the last " +
                 formatDuration(lessOrZero(RunNs, SinceNs)) + " of " +
                 formatDuration(RunNs) +
                 ", from --from=" + momentText(SinceNs + 999'999) +
                 (IsTrace ? ". Raise PPPROFILER_TRACE_SIZE to keep more"
                          : ". 'ppprofiler watch' keeps more"));
}

Expected<std::vector<ProfileReader::Added>>
ProfileReader::addRun(ArrayRef<Recording> Files) {
  std::vector<std::string> Paths;
  for (const Recording &File : Files)
    Paths.push_back(File.path());
  Intervals = std::make_shared<LastIntervals>(std::move(Paths));
  std::vector<Added> All;
  std::vector<Life> Lives;
  for (const Recording &File : Files) {
    append_range(Result.Warnings, File.warnings());
    for (const ProcessRecords &Records : File.processes())
      if (How.Span.isGiven())
        Lives.push_back(lifeOf(File, Records));
      else
        All.push_back({&File, &Records, addProcess(File, Records), {}});
  }
  if (Lives.empty())
    return All;

  StartTime First(*Lives.front().Records->Process);
  for (const Life &Own : Lives)
    First = std::min(First, StartTime(*Own.Records->Process));
  uint64_t RunNs = 0;
  for (Life &Own : Lives) {
    Own.OffsetNs = StartTime(*Own.Records->Process).nsSince(First);
    RunNs = std::max(RunNs, Own.OffsetNs + Own.Whole.ns());
  }
  TimeSpan Chosen = How.Span.within(RunNs);
  for (const Life &Own : Lives) {
    auto OnItsClock = [&](uint64_t Ns) {
      return Own.Whole.FromNs +
             std::min(lessOrZero(Ns, Own.OffsetNs), Own.Whole.ns());
    };
    TimeSpan Span = {OnItsClock(Chosen.FromNs), OnItsClock(Chosen.ToNs)};
    if (!Span.ns())
      continue;
    if (Error Failure = checkIsKept(Own, Span, RunNs))
      return Failure;
    All.push_back(
        {Own.File, Own.Records, addSpan(*Own.File, *Own.Records, Span), Span});
    Result.Processes.back().SpanFromNs = Own.inRun(Span.FromNs);
  }
  if (All.empty())
    return failure(Chosen.ns() ? "no process ran in that span; the run lasts " +
                                     formatDuration(RunNs)
                               : "--to must be later than --from");
  return All;
}

} // namespace ppprofiler
