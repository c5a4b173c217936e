#include "format/Inputs.h"

#include "format/Recording.h"
#include "model/Profile.h"
#include "support/Failure.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include <algorithm>
#include <tuple>

using namespace llvm;

namespace ppprofiler {
namespace {

struct Candidate {
  std::string Path;
  uint64_t ModifiedUnixNs;
  Recording::Peek Head;

  const format::ProcessRecord *operator->() const { return &Head.Process; }

  StartTime start() const { return StartTime(Head.Process); }

  /// For how long the process is known to have run.
  uint64_t lifeNs() const {
    const format::ProcessRecord &Record = Head.Process;
    if (Head.IsLive)
      return ~uint64_t{0};
    if (!Record.EndNs)
      return lessOrZero(ModifiedUnixNs, Record.StartUnixNs);
    return lessOrZero(Record.EndNs, Record.StartNs) + Record.PausedNs;
  }
};

} // namespace

static uint64_t modifiedUnixNs(const Twine &Path) {
  sys::fs::file_status Status;
  if (sys::fs::status(Path, Status))
    return 0;
  return Status.getLastModificationTime().time_since_epoch().count();
}

Expected<std::vector<std::string>> profilesIn(StringRef Directory,
                                              bool AndBelow) {
  std::vector<std::string> Paths;
  std::error_code Code;
  for (sys::fs::recursive_directory_iterator
           Entry(Directory, Code, /*follow_symlinks=*/false),
       End;
       Entry != End && !Code; Entry.increment(Code)) {
    StringRef Path = Entry->path();
    if (!AndBelow)
      Entry.no_push();
    if (Path.ends_with(".ppp") && sys::fs::is_regular_file(Path))
      Paths.push_back(sys::path::remove_leading_dotslash(Path).str());
  }
  if (Code)
    return failure(Directory + ": " + Code.message());
  std::sort(Paths.begin(), Paths.end());
  return Paths;
}

/// Whether Earlier, which started no later, led to Later.
static bool started(const Candidate &Earlier, const Candidate &Later) {
  // A pid may be used again, but hardly this soon after its process ended.
  constexpr uint64_t PidReuseNs = 2000000000;
  uint64_t GapNs =
      lessOrZero(Later.start().nsSince(Earlier.start()), Earlier.lifeNs());
  bool EndIsVague = Earlier->End == format::Ending::Unknown ||
                    Earlier->End == format::Ending::Exec;
  if (Later->ParentPid == Earlier->Pid)
    return EndIsVague || GapNs < PidReuseNs;
  if (Later->Pid == Earlier->Pid)
    return Earlier->End == format::Ending::Exec ||
           (EndIsVague && GapNs < PidReuseNs);
  // An unprofiled process, such as a shell, may stand between the two.
  return !GapNs && Later->ProcessGroup == Earlier->ProcessGroup &&
         Later->ParentPid != Earlier->ParentPid;
}

/// Orders by start, and drops snapshots and merged files that repeat a process.
static void keepOriginals(std::vector<Candidate> &Files) {
  auto Order = [](const Candidate &File) {
    return std::tuple(
        File.start(), File->Pid, File->End == format::Ending::Snapshot,
        File->End == format::Ending::Snapshot ? ~File->EndNs
                                              : File.ModifiedUnixNs);
  };
  std::sort(Files.begin(), Files.end(),
            [&](auto &A, auto &B) { return Order(A) < Order(B); });
  auto IsSame = [](const Candidate &A, const Candidate &B) {
    return A.start() == B.start() && A->Pid == B->Pid;
  };
  Files.erase(std::unique(Files.begin(), Files.end(), IsSame), Files.end());
}

static std::vector<std::string> familyOfLast(ArrayRef<Candidate> Files) {
  // Of several that could have started a process, the latest did.
  auto ParentOf = [&](size_t Child) {
    for (size_t Parent = Child; Parent-- > 0;)
      if (started(Files[Parent], Files[Child]))
        return Parent;
    return Child;
  };
  size_t Root = Files.size() - 1;
  while (ParentOf(Root) != Root)
    Root = ParentOf(Root);

  std::vector<bool> InFamily(Files.size());
  std::vector<std::string> Paths;
  for (size_t Index = Root; Index < Files.size(); ++Index) {
    InFamily[Index] = Index == Root || InFamily[ParentOf(Index)];
    if (InFamily[Index])
      Paths.push_back(Files[Index].Path);
  }
  return Paths;
}

Expected<std::vector<std::string>> newestRun(StringRef Directory) {
  Expected<std::vector<std::string>> Paths = profilesIn(Directory, false);
  if (!Paths)
    return Paths;
  std::string Csv =
      sys::path::remove_leading_dotslash((Directory + "/ppprofile.csv").str())
          .str();
  if (sys::fs::is_regular_file(Csv))
    Paths->push_back(Csv);
  if (Paths->empty())
    return failure("no profile in this directory: run a program that was built "
                   "with PPProfiler's clang, or name a file or a directory");

  std::vector<Candidate> Files;
  uint64_t NewestNs = 0;
  // A CSV file, or one that opening it will explain.
  std::pair<uint64_t, std::string> NewestOther;
  for (const std::string &Path : *Paths) {
    uint64_t ModifiedNs = modifiedUnixNs(Path);
    if (std::optional<Recording::Peek> Head = Recording::peek(Path)) {
      Files.push_back({Path, ModifiedNs, *Head});
      NewestNs = std::max(NewestNs, ModifiedNs);
    } else {
      NewestOther = std::max(NewestOther, {ModifiedNs, Path});
    }
  }
  if (Files.empty() || NewestOther.first > NewestNs)
    return std::vector{NewestOther.second};
  keepOriginals(Files);
  return familyOfLast(Files);
}

Expected<std::vector<std::string>> findInputs(ArrayRef<std::string> Arguments) {
  if (Arguments.empty())
    return newestRun(".");
  std::vector<std::string> Paths;
  for (const std::string &Argument : Arguments) {
    if (!sys::fs::is_directory(Argument)) {
      Paths.push_back(Argument);
      continue;
    }
    Expected<std::vector<std::string>> Found = profilesIn(Argument, true);
    if (!Found)
      return Found;
    if (Found->empty())
      return failure(Argument + ": no .ppp file in or below this directory");
    append_range(Paths, *Found);
  }
  return Paths;
}

} // namespace ppprofiler
