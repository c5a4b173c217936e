#include "estimate/Warnings.h"

#include "support/Text.h"
#include <map>
#include <set>
#include <tuple>

using namespace llvm;

namespace ppprofiler {

static constexpr std::pair<format::Loss, const char *> LossWarnings[] = {
    {format::LossPaths,
     "the call tree reached its size cap. Each function's call count is still "
     "exact, but call paths first seen after that are under (unknown callers); "
     "raise "
     "PPPROFILER_MAX_SIZE, or see recent paths with --last=1min"},
    {format::LossCalls,
     "some calls were not recorded, so counts and times are lower bounds; "
     "raise PPPROFILER_MAX_SIZE, or make room for the file"},
    {format::LossRecursion,
     "a recursion had too many call paths to keep apart, so total times inside "
     "it are approximate; the light level has no such limit"},
    {format::LossSamples, "some code could not be sampled, so the time of "
                          "short, frequent calls is shown "
                          "as (not sampled), below their nearest timed caller; "
                          "PPPROFILER_MODE=trace times every "
                          "call"},
    {format::LossSpace,
     "the disk or the file size limit left too little room, so data may be "
     "missing; free some space, or point PPPROFILER_FILE elsewhere"},
    {format::LossFlatCode,
     "code of the light level has no events for entry and exit, so it is "
     "missing from the trace; "
     "rebuild it at another level, or use PPPROFILER_MODE=profile"},
    {format::LossHeap,
     "the heap cannot be tracked in a static program, under a sanitizer or on "
     "Windows. Allocations include only instrumented code's direct calls to "
     "malloc, new and the like"},
    {format::LossHeapBlocks,
     "some allocations or frees could not be intercepted, or there was no room "
     "to record them, so heap figures may be too low and leaks may be false"},
    {format::LossChild,
     "a forked child could not create its profile, so its calls are missing; "
     "after setuid or chroot, point PPPROFILER_DIR at a directory that it can "
     "still write"},
};

/// Each trouble of one process, with a number for its kind.
static std::map<unsigned, std::string> troublesOf(const Process &Subject) {
  std::map<unsigned, std::string> Troubles;
  unsigned Kind = 0;
  auto Check = [&](bool Applies, std::string Text) {
    ++Kind;
    if (Applies)
      Troubles.emplace(Kind, std::move(Text));
  };
  Check(Subject.End == format::Ending::Unknown,
        "the run was cut short by a crash or a signal. Call counts are "
        "complete, and times are lower bounds");
  Check(Subject.End == format::Ending::Abort,
        "the run was cut short by abort()");
  uint32_t Unexplained = Subject.Losses & ~uint32_t{format::LossTraceStart};
  for (auto [Bit, Text] : LossWarnings) {
    Check(Subject.Losses & Bit, Text);
    Unexplained &= ~uint32_t{Bit};
  }
  Check(Unexplained, "some data is missing from the profile; a newer "
                     "ppprofiler can say which");
  std::string Kept;
  if (Subject.TracedNs)
    Kept = ", and is complete for the last " +
           formatDuration(Subject.TracedNs) + " of " +
           formatDuration(Subject.WallNs);
  Check(Subject.Losses & format::LossTraceStart,
        "the trace holds only the end of the run" + Kept +
            "; raise PPPROFILER_TRACE_SIZE, or set "
            "PPPROFILER_TRACE_MIN_DURATION");
  Check(Subject.MinDurationNs,
        "calls shorter than " + formatDuration(Subject.MinDurationNs) +
            " were dropped, and their time counts for their callers");
  Check(!Subject.FunctionsWithoutCounts.empty(),
        "work, iterations, library calls and allocations leave out " +
            countOf(Subject.FunctionsWithoutCounts.size(), "function") +
            " with no counters; rebuild what an earlier PPProfiler compiled");
  // A copy of a running process may well end between two records.
  Check(Subject.OrphanRecords && Subject.End != format::Ending::Snapshot,
        "the file is damaged or unfinished: " +
            countOf(Subject.OrphanRecords, "record") +
            " left out for referring to a missing record");
  return Troubles;
}

static void warnOfMixedBuilds(ArrayRef<Process> Processes,
                              std::vector<std::string> &Warnings) {
  std::map<StringRef, std::set<StringRef>> Builds;
  for (const Process &Subject : Processes)
    for (const Module &Loaded : Subject.Modules)
      if (!Loaded.BuildId.empty() && !Loaded.Path.empty())
        Builds[baseName(Loaded.Path)].insert(Loaded.BuildId);
  for (const auto &[Name, Ids] : Builds)
    if (Ids.size() > 1)
      Warnings.push_back(countOf(Ids.size(), "different build") + " of " +
                         Name.str() +
                         " are added up; to compare them, use ppprofiler diff");
}

static void warnOfOtherVersions(ArrayRef<Process> Processes,
                                std::vector<std::string> &Warnings) {
  std::set<StringRef> Names;
  for (const Process &Subject : Processes)
    for (const Module &Loaded : Subject.Modules)
      if (Loaded.IsOfOtherVersion)
        Names.insert(baseName(Loaded.Path));
  for (StringRef Name : Names)
    Warnings.push_back(Name.str() +
                       " has code that another version of PPProfiler compiled. "
                       "That code recorded nothing: rebuild it");
}

static void warnOfRepeats(ArrayRef<Process> Processes,
                          std::vector<std::string> &Warnings) {
  std::map<std::tuple<uint32_t, StartTime, StringRef>, const Process *> Seen;
  for (const Process &Subject : Processes) {
    auto [First, IsNew] =
        Seen.try_emplace({Subject.Pid, Subject.Start, Subject.Host}, &Subject);
    // A CSV file names no process.
    if (IsNew || !Subject.Pid)
      continue;
    Warnings.push_back(Subject.title() + " is counted twice: it is in both " +
                       First->second->Source + " and " + Subject.Source);
    return;
  }
}

std::vector<std::string> warningsAbout(ArrayRef<Process> Processes) {
  struct Group {
    const Process *First;
    std::string Text;
    uint64_t Others;
  };
  std::map<unsigned, Group> Groups;
  for (const Process &Subject : Processes)
    for (const auto &[Kind, Text] : troublesOf(Subject))
      if (auto [Slot, IsNew] = Groups.insert({Kind, {&Subject, Text, 0}});
          !IsNew)
        ++Slot->second.Others;

  std::vector<std::string> Warnings;
  for (const auto &[Kind, Found] : Groups) {
    std::string Who = Found.First->title();
    if (Found.Others)
      Who += " and " + countOf(Found.Others, "other process");
    Warnings.push_back(Who + ": " + Found.Text);
  }
  warnOfMixedBuilds(Processes, Warnings);
  warnOfOtherVersions(Processes, Warnings);
  warnOfRepeats(Processes, Warnings);
  return Warnings;
}

} // namespace ppprofiler
