#include "read/ProfileReader.h"

#include "read/NodeRecords.h"
#include "read/TraceTree.h"
#include "read/Warnings.h"
#include "support/Progress.h"
#include "support/Text.h"
#include "write/RecordWriter.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Demangle/Demangle.h"

using namespace llvm;

namespace ppprofiler {

/// Every profile's first function stands for those that a file does not name.
static constexpr Label UnknownFunction = 0;

static std::string demangledName(StringRef Symbol) {
  // The demangler recurses once for each character of some symbols.
  constexpr size_t LongestDemangled = 16384;
  Symbol.consume_front("\1");
  return Symbol.size() > LongestDemangled ? Symbol.str() : demangle(Symbol);
}

Label ProfileReader::labelOf(const format::FunctionRecord &Record) {
  StringRef Symbol = spanText(Record, Record.Symbol);
  StringRef File = spanText(Record, Record.File);
  bool IsRegion = Record.Flags & format::FunctionRegion;
  std::string Identity =
      (bytesOf(Record.Unit) + bytesOf(IsRegion) + baseName(File) + "/" + Symbol)
          .str();
  auto [Slot, IsNew] =
      Identities.try_emplace(Identity, Result.Functions.size());
  if (IsNew) {
    Function &New = Result.Functions.emplace_back();
    New.Name = IsRegion ? Symbol.str() : demangledName(Symbol);
    New.Symbol = Symbol.str();
    New.Unit = Record.Unit;
    New.IsRegion = IsRegion;
    if (New.Name.empty())
      New.Name = "(unnamed)";
  }
  // Of two builds that are compared, the user has the later one's source open.
  if (Function &Known = Result.Functions[Slot->second]; IsNew || Record.Line) {
    Known.File = File.str();
    Known.Line = Record.Line;
  }
  return Slot->second;
}

FunctionLabels ProfileReader::addFunctions(const ProcessRecords &Records,
                                           Process &Owner) {
  if (Result.Functions.empty())
    Result.Functions.emplace_back().Name = "(unknown callers)";
  FunctionLabels Labels;
  Labels.Unknown = UnknownFunction;
  for (const format::FunctionRecord *Record : Records.Functions) {
    Label Known = labelOf(*Record);
    Labels.ById.set(Record->Self, Known);
    if (Record->Flags & format::FunctionInlined)
      Owner.InlinedFunctions.push_back(Known);
  }
  for (const format::DurationsRecord *Record : Records.Durations) {
    const Label *Known = Labels.ById.find(Record->Function);
    if (!Known)
      continue;
    std::vector<uint64_t> &Buckets = Result.Functions[*Known].Durations;
    Buckets.resize(format::DurationBuckets);
    for (unsigned Bucket = 0; Bucket < format::DurationBuckets; ++Bucket)
      Buckets[Bucket] += Record->Buckets[Bucket];
  }
  return Labels;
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
         toHex(spanText(*Loaded, Loaded->BuildId), /*LowerCase=*/true)});
  Result.Pid = Record.Pid;
  Result.Mode = Record.RecordingMode;
  Result.End = Record.End;
  Result.IsRunning = File.isLive();
  Result.Losses = Record.Losses;
  Result.Start = StartTime(Record);
  Result.MinDurationNs = Record.MinDurationNs;
  for (const format::ThreadRecord *Running : Records.Threads) {
    Result.CpuNs += Running->CpuNs;
    Result.OverheadNs += Running->OverheadNs;
  }
  if (Record.CpuNs)
    Result.CpuNs = Record.CpuNs;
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
  return Result;
}

/// Returns what the thread's events cost, supposing that those which were
/// overwritten came at the same rate.
static uint64_t readEvents(const Trace &Events, size_t Thread, uint64_t SinceNs,
                           uint32_t EventPs, CallTree &Result) {
  TraceTree Tree;
  TraceWindow Window(Tree, SinceNs, Events.endNs());
  Events.replay(Thread, Window);
  uint64_t CostNs = Tree.removeOverhead(EventPs);
  Result = Tree.take();
  return CostNs + shareOf(Events.overwrittenNs(Thread, SinceNs), CostNs,
                          CostNs + Result.sum(&CallNode::SelfNs));
}

FunctionLabels ProfileReader::addProcess(const Recording &File,
                                         const ProcessRecords &Records,
                                         uint64_t TraceSinceNs) {
  const format::ProcessRecord &Record = *Records.Process;
  Process Owner = describeProcess(File, Records);
  FunctionLabels Labels = addFunctions(Records, Owner);
  uint64_t EndNs = Record.EndNs;
  for (const format::ThreadRecord *Running : Records.Threads) {
    Result.Threads.push_back(describeThread(*Running, Result.Processes.size()));
    if (!Record.EndNs)
      EndNs = std::max(EndNs, Running->AccountedNs);
  }
  auto Threads =
      MutableArrayRef(Result.Threads).take_back(Records.Threads.size());

  if (Record.RecordingMode == format::Mode::Trace) {
    Trace Events(File, Records, Labels);
    EndNs = Events.endNs();
    for (size_t Index = 0; Index < Threads.size(); ++Index)
      Owner.OverheadNs += readEvents(Events, Index, TraceSinceNs,
                                     Record.EventPs, Threads[Index].Tree);
    Owner.TracedNs = EndNs - Events.completeSinceNs();
    if (TraceSinceNs)
      Owner.Losses &= ~uint32_t{format::LossTraceStart};
    if (Events.completeSinceNs() > std::max(Events.startNs(), TraceSinceNs))
      Owner.Losses |= format::LossTraceStart;
  } else {
    readNodeRecords(Records, Labels, EndNs, Owner, Threads);
  }
  Owner.WallNs = lessOrZero(EndNs, Record.StartNs);
  Result.Processes.push_back(std::move(Owner));
  return Labels;
}

std::vector<FunctionLabels> ProfileReader::add(const Recording &File) {
  append_range(Result.Warnings, File.warnings());
  std::vector<FunctionLabels> Labels;
  for (const ProcessRecords &Records : File.processes())
    Labels.push_back(addProcess(File, Records));
  return Labels;
}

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

void ProfileReader::addInterval(const Recording &Later,
                                const ProcessRecords &Now,
                                const Recording &Earlier,
                                const ProcessRecords &Then) {
  bool IsTrace = Now.Process->RecordingMode == format::Mode::Trace;
  size_t FirstThread = Result.Threads.size();
  addProcess(Later, Now, Then.Process->EndNs);
  // A trace's ring forgets, so its earlier copy says only where to begin.
  addProcess(Earlier, Then, Then.Process->EndNs);

  auto Threads = MutableArrayRef(Result.Threads).drop_front(FirstThread);
  IdMap<const Thread *> OldThreads;
  for (auto [Record, Old] :
       zip(Then.Threads, Threads.drop_front(Now.Threads.size())))
    OldThreads.set(Record->Self, &Old);
  for (auto [Record, New] : zip(Now.Threads, Threads)) {
    const Thread *const *Old = OldThreads.find(Record->Self);
    if (!Old)
      continue;
    New.CpuNs = lessOrZero(New.CpuNs, (*Old)->CpuNs);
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
  New.OverheadNs = lessOrZero(New.OverheadNs, Old.OverheadNs);
}

Error ProfileReader::addFiles(ArrayRef<std::string> Paths) {
  Progress Shown("Reading profiles", Paths.size());
  for (const std::string &Path : Paths) {
    Expected<Recording> File = Recording::open(Path);
    if (!File)
      return File.takeError();
    add(*File);
    Shown.advance();
  }
  return Error::success();
}

Profile ProfileReader::finish() {
  append_range(Result.Warnings, warningsAbout(Result.Processes));
  return std::move(Result);
}

Expected<Profile> readProfile(ArrayRef<std::string> Paths) {
  ProfileReader Reader;
  if (Error Failure = Reader.addFiles(Paths))
    return Failure;
  return Reader.finish();
}

uint64_t Timeline::shiftNs(const TracedProcess &Traced) const {
  const StartTime &Own = Totals.Processes[Traced.Owner].Start;
  return Own.nsSince(Totals.firstProcess().Start) - Traced.Events.startNs();
}

Timeline Timeline::of(std::vector<Recording> Files) {
  Timeline Result;
  // The traces refer to elements of vectors, which stay where they are when
  // the vectors move.
  Result.Files = std::move(Files);
  ProfileReader Reader;
  size_t Owner = 0;
  size_t FirstThread = 0;
  for (const Recording &File : Result.Files) {
    Result.Labels.push_back(Reader.add(File));
    for (auto [Records, Labels] : zip(File.processes(), Result.Labels.back())) {
      if (Records.Process->RecordingMode == format::Mode::Trace)
        Result.Traces.push_back(
            {Trace(File, Records, Labels), Owner, FirstThread});
      ++Owner;
      FirstThread += Records.Threads.size();
    }
  }
  Result.Totals = Reader.finish();
  return Result;
}

} // namespace ppprofiler
