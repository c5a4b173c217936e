#include "estimate/ProfileReader.h"

#include "estimate/LibraryNames.h"
#include "estimate/ProcessFigures.h"
#include "estimate/TraceTree.h"
#include "estimate/Warnings.h"
#include "format/Facts.h"
#include "format/History.h"
#include "format/TimeEvidence.h"
#include "support/Text.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace ppprofiler {

static void addSamples(const ProcessRecords &Records, Process &Owner) {
  assert(Records.Modules.size() == Owner.Modules.size() &&
         "each module record has one module");
  IdMap<Module *> Modules;
  for (auto [Record, Loaded] : zip(Records.Modules, Owner.Modules))
    Modules.set(Record->Self, &Loaded);
  for (const format::AddressRecord *Seen : Records.Addresses)
    if (Module *const *Home = Modules.find(Seen->Module);
        Home && Seen->SampledNs)
      (*Home)->Samples.emplace_back(Seen->Address, Seen->SampledNs);
}

static Process describeProcess(const Recording &File,
                               const ProcessRecords &Records) {
  const format::ProcessRecord &Record = *Records.Process;
  Process Result;
  Result.Source = File.path();
  Result.Host = spanText(Record, Record.Host).str();
  for (StringRef Rest = spanText(Record, Record.Command); !Rest.empty();) {
    auto [Argument, Others] = Rest.split('\0');
    Result.Command.push_back(Argument.str());
    Rest = Others;
  }
  for (const format::ModuleRecord *Loaded : Records.Modules)
    Result.Modules.push_back(
        {spanText(*Loaded, Loaded->Path).str(),
         toHex(spanText(*Loaded, Loaded->BuildId), /*LowerCase=*/true),
         (Loaded->Flags & format::ModuleOfOtherVersion) != 0});
  Result.Pid = Record.Pid;
  Result.Rank = rankOf(Record);
  Result.Mode = Record.RecordingMode;
  Result.End = Record.End;
  Result.IsRunning = File.isLive();
  Result.Losses = Record.Losses;
  Result.LacksThreadLinks = hasFlag(Record, format::ProcessLacksThreadLinks);
  Result.CountsBranches = hasFlag(Record, format::ProcessCountsBranches);
  Result.IsSummary = !Records.Figures.empty();
  Result.IsInterval = hasFlag(Record, format::ProcessIsInterval);
  Result.IsSpan = hasFlag(Record, format::ProcessIsSpan);
  if (Result.IsSpan)
    Result.Metrics = {Metric::Time};
  Result.Start = StartTime(Record);
  if (hasHistory(Record) && hasFlag(Record, format::ProcessHasHeap)) {
    uint64_t EarlierNs = Result.IsInterval ? lessOrZero(Record.StartUnixNs,
                                                        Record.WholeStartUnixNs)
                                           : 0;
    if (Record.HeapSinceNs && Record.HeapSinceNs + EarlierNs > Record.StartNs)
      Result.HeapOnNs = Record.HeapSinceNs + EarlierNs - Record.StartNs;
    if (Record.HeapUntilNs)
      Result.HeapOffNs =
          lessOrZero(Record.HeapUntilNs + EarlierNs, Record.StartNs);
  }
  Result.Samples = samplesOf(Records);
  Result.Sampler = samplerOf(Records);
  Result.MinDurationNs = Record.MinDurationNs;
  for (const format::ThreadRecord *Running : Records.Threads) {
    Result.CpuNs += Running->CpuNs;
    Result.OverheadNs += Running->OverheadNs;
  }
  if (Record.CpuNs)
    Result.CpuNs = Record.CpuNs;
  if (hasFlag(Record, format::ProcessHasSystemTime))
    Result.SystemNs = fieldOf(Record, &format::ProcessRecord::SystemNs);
  if (auto Bytes = fieldOf(Record, &format::ProcessRecord::PeakResidentBytes);
      Bytes > 0U)
    Result.PeakResidentBytes = Bytes;
  return Result;
}

static Thread describeThread(const format::ThreadRecord &Record, size_t Owner) {
  Thread Result;
  Result.Owner = static_cast<uint32_t>(Owner);
  Result.Tid = Record.Tid;
  Result.Count = std::max(Record.Count, 1U);
  Result.IsMain = Record.Flags & format::ThreadMain;
  Result.Name = StringRef(Record.Name, sizeof Record.Name).split('\0').first;
  Result.CpuNs = Record.CpuNs;
  if (hasUsage(Record) && (Record.Flags & format::ThreadSettled) &&
      !(Record.Flags & format::ThreadLacksRunnable))
    Result.Away = {Record.RunnableNs,
                   lessOrZero(Record.IdleNs, Record.RunnableNs)};
  return Result;
}

/// Returns what the thread's events cost, supposing that those which were
/// overwritten came at the same rate.
static uint64_t readEvents(const Trace &Events, size_t Thread, TimeSpan Span,
                           uint32_t EventPs, CallTree &Result) {
  TraceTree Tree;
  TraceWindow Window(Tree, Span.FromNs, Span.ToNs);
  Events.replay(Thread, Window);
  uint64_t CostNs = Tree.removeOverhead(EventPs);
  Result = Tree.take();
  return CostNs + shareOf(Events.overwrittenNs(Thread, Span.FromNs), CostNs,
                          CostNs + Result.sum(Metric::Time));
}

/// Adds the process and its threads, with no calls.
FunctionLabels ProfileReader::beginProcess(const Recording &File,
                                           const ProcessRecords &Records) {
  for (const format::ThreadRecord *Running : Records.Threads)
    Result.Threads.push_back(describeThread(*Running, Result.Processes.size()));
  Process &Owner =
      Result.Processes.emplace_back(describeProcess(File, Records));
  if (Intervals && Owner.IsInterval && hasHistory(*Records.Process)) {
    format::ProcessRecord Last = Intervals->lastOf(File, *Records.Process);
    Owner.HasLaterInterval = Last.StartNs > Records.Process->StartNs;
    if (Last.Flags & format::ProcessHasHeap)
      Owner.Metrics |= HeapMetrics;
  }
  return Catalog.add(Records, Owner);
}

FunctionLabels ProfileReader::addProcess(const Recording &File,
                                         const ProcessRecords &Records,
                                         uint64_t TraceSinceNs) {
  const format::ProcessRecord &Record = *Records.Process;
  FunctionLabels Labels = beginProcess(File, Records);
  Process &Owner = Result.Processes.back();
  if (How.KeepsAddresses)
    addSamples(Records, Owner);
  if (How.ForComparing)
    Owner.Facts = readFacts(Records);
  uint64_t EndNs = lastKnownNs(Records);
  auto Threads =
      MutableArrayRef(Result.Threads).take_back(Records.Threads.size());

  if (Record.RecordingMode == format::Mode::Trace) {
    Trace Events(File, Records, Labels);
    EndNs = Events.endNs();
    if (How.Stitches && Threads.size() > 1)
      Result.Warnings.push_back(Owner.title() +
                                ": a trace does not say who started its "
                                "threads, so --stitch leaves it as it is");
    for (size_t Index = 0;
         How.Kept != Detail::NoPaths && Index < Threads.size(); ++Index)
      Owner.OverheadNs += readEvents(Events, Index, {TraceSinceNs, EndNs},
                                     Record.EventPs, Threads[Index].Tree);
    Owner.TracedNs = EndNs - Events.completeSinceNs();
    if (TraceSinceNs)
      Owner.Losses &= ~uint32_t{format::LossTraceStart};
    if (Events.completeSinceNs() > std::max(Events.startNs(), TraceSinceNs))
      Owner.Losses |= format::LossTraceStart;
  } else if (How.Kept != Detail::NoPaths) {
    if (How.Stitches && Threads.size() > 1 && Owner.LacksThreadLinks)
      Result.Warnings.push_back(Owner.title() +
                                ": a profile from Windows does not say who "
                                "started its threads, so --stitch leaves them "
                                "as they are");
    computeFigures({File, Records, Labels, Sites, Owner, Threads}, EndNs, How);
  }
  for (const Thread &Running : Threads)
    Owner.Metrics |= Running.Tree.metrics();
  if (Owner.IsSpan)
    Owner.Metrics = Owner.Metrics.without({Metric::Calls});
  Owner.WallNs = lessOrZero(EndNs, Record.StartNs);
  return Labels;
}

/// Without the records that have no history.
static ProcessRecords withoutCounts(ProcessRecords Records) {
  Records.Edges.clear();
  Records.SharedEdges.clear();
  Records.Targets.clear();
  Records.Durations.clear();
  return Records;
}

/// Leaves out the threads of the last process that did not live in its span.
static void dropAbsentThreads(Profile &Whole, size_t Count) {
  size_t First = Whole.Threads.size() - Count;
  size_t Kept = 0;
  std::vector<uint32_t> Places;
  for (Thread &Running : drop_begin(Whole.Threads, First)) {
    Places.push_back(Kept);
    if (Running.CpuNs || Running.totalNs() ||
        (Running.Away && Running.Away->BlockedNs))
      std::swap(Whole.Threads[First + Kept++], Running);
  }
  Whole.Threads.resize(First + Kept);
  std::vector<LockWait> &Waits = Whole.Processes.back().LockWaits;
  for (LockWait &Wait : Waits)
    Wait.Thread = Places[Wait.Thread];
  erase_if(Waits, [&](const LockWait &Wait) { return Wait.Thread >= Kept; });
}

FunctionLabels ProfileReader::addSpan(const Recording &File,
                                      const ProcessRecords &All,
                                      TimeSpan Span) {
  ProcessRecords Records = withoutCounts(All);
  const format::ProcessRecord &Record = *Records.Process;
  FunctionLabels Labels = beginProcess(File, Records);
  Process &Owner = Result.Processes.back();
  auto Threads =
      MutableArrayRef(Result.Threads).take_back(Records.Threads.size());
  Owner.Start.UnixNs += Span.FromNs - Record.StartNs;
  Owner.Start.ClockNs = Span.FromNs;
  Owner.WallNs = Span.ns();
  Owner.SystemNs.reset();
  Owner.Losses &= ~uint32_t{format::LossTraceStart | format::LossPaths};

  if (Record.RecordingMode == format::Mode::Trace) {
    // A trace has every call of the span, but no processor time.
    Trace Events(File, Records, Labels);
    Owner.CpuNs = Owner.OverheadNs = 0;
    for (auto [Index, Running] : enumerate(Threads)) {
      Running.CpuNs = 0;
      Running.Away.reset();
      Owner.OverheadNs +=
          readEvents(Events, Index, Span, Record.EventPs, Running.Tree);
    }
    return Labels;
  }
  Owner.IsSpan = true;
  Owner.Metrics = {Metric::Time};
  computeFiguresOfSpan({File, Records, Labels, Sites, Owner, Threads}, Span,
                       How);
  dropAbsentThreads(Result, Threads.size());
  return Labels;
}

std::vector<FunctionLabels> ProfileReader::add(const Recording &File) {
  append_range(Result.Warnings, File.warnings());
  std::vector<FunctionLabels> Labels;
  for (const ProcessRecords &Records : File.processes())
    Labels.push_back(addProcess(File, Records));
  return Labels;
}

Profile ProfileReader::take() {
  Result.Functions = Catalog.take();
  Result.Sites = Sites.take();
  assert(Result.isWellFormed() && "damage is refused or left out");
  // Clang gives no line to what it makes up, such as a global's initializer.
  for (const Site &Place : Result.Sites)
    if (Function &Owner = Result.Functions[Place.Owner];
        !Owner.Line && Place.Kind < SiteKind::Spot && Owner.File == Place.File)
      Owner.Line = Place.Line;
  return std::move(Result);
}

Profile ProfileReader::finish() {
  append_range(Result.Warnings, warningsAbout(Result.Processes));
  Profile Whole = take();
  nameLibraryFunctions(Whole);
  nameLocks(Whole);
  return Whole;
}

Expected<Profile> readProfile(ArrayRef<std::string> Paths, Reading How) {
  ProfileReader Reader(How);
  if (Error Failure = Reader.addFiles(Paths))
    return Failure;
  return Reader.finish();
}

} // namespace ppprofiler
