#include "commands/Flags.h"
#include "format/Inputs.h"
#include "support/Failure.h"
#include "support/Text.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Regex.h"
#include <map>

using namespace llvm;

namespace ppprofiler {
namespace {

struct CleanFlags {
  Command Sub;
  InputFlags Inputs{Sub};
  Option<bool> DryRun{
      Sub, "dry-run",
      cl::desc("List the files that would be removed, and remove nothing")};
  Option<std::string> OlderThan{
      Sub, "older-than", cl::value_desc("TIME"),
      cl::desc(
          "Remove only profiles older than this, such as 10min, 2h or 7d")};
};

} // namespace

static Expected<ExitStatus> runClean();
static CleanFlags Clean{
    {"clean", "Remove the profiles of processes that have ended", runClean}};

/// A file's date is not enough: a write through a mapping need not change it.
static uint64_t ageNs(const ProfileFile &File) {
  std::chrono::nanoseconds Now =
      std::chrono::system_clock::now().time_since_epoch();
  return lessOrZero(Now.count(), std::max(File.ModifiedUnixNs,
                                          File->StartUnixNs + File.lifeNs()));
}

/// Whether the file still has a name that its process made up.
static bool hasAutomaticName(StringRef Path, const Recording::Peek &Head) {
  if (Head.FileNameHash)
    return !(Head.Process.Flags & format::ProcessHasChosenName) &&
           *Head.FileNameHash ==
               format::hashOfFileName(Path.begin(), Path.end());
  // An older release did not record the name, so only its default is certain.
  std::string Pid = std::to_string(Head.Process.Pid);
  return Regex("^ppprofile\\..*\\." + Pid + "(-[0-9]+)?\\.ppp$")
      .match(sys::path::filename(Path));
}

/// Empty for a file that is to go.
static StringRef reasonToKeep(const ProfileFile &File, uint64_t LeastAgeNs) {
  // Asked anew, as a later run may have taken the name since the search.
  std::optional<Recording::Peek> Head = Recording::peek(File.Path);
  if (!Head || Head->HasWriter)
    return "being written";
  if (sys::fs::is_symlink_file(File.Path))
    return "linked from elsewhere";
  if (File->End == format::Ending::Snapshot || Head->FileNameHash == 0U)
    return "saved by merge or snapshot";
  if (!hasAutomaticName(File.Path, *Head) &&
      !is_contained(Clean.Inputs.Arguments, File.Path))
    return "named by you";
  return ageNs(File) < LeastAgeNs ? "too recent" : "";
}

static Expected<ExitStatus> runClean() {
  Expected<uint64_t> LeastAgeNs = durationOf(Clean.OlderThan);
  if (!LeastAgeNs)
    return LeastAgeNs.takeError();
  Expected<std::vector<ProfileFile>> Files =
      findProfiles(Clean.Inputs.Arguments);
  if (!Files)
    return Files.takeError();

  uint64_t Removed = 0;
  std::map<StringRef, uint64_t> Kept;
  Error Failures = Error::success();
  for (const ProfileFile &File : *Files) {
    // Two arguments may lead to one file.
    if (!sys::fs::exists(File.Path))
      continue;
    if (StringRef Reason = reasonToKeep(File, *LeastAgeNs); !Reason.empty()) {
      ++Kept[Reason];
    } else if (Clean.DryRun) {
      outs() << printable(File.Path) << '\n';
      ++Removed;
    } else if (std::error_code Code = sys::fs::remove(File.Path)) {
      Failures = joinErrors(std::move(Failures),
                            failure(File.Path + ": " + Code.message()));
    } else {
      ++Removed;
    }
  }
  outs() << (Clean.DryRun ? "Would remove " : "Removed ")
         << countOf(Removed, "profile");
  for (auto [Reason, Count] : Kept)
    outs() << "; kept " << formatCount(Count) << ' ' << Reason;
  outs() << ".\n";
  return successUnless(std::move(Failures));
}

} // namespace ppprofiler
