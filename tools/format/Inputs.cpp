#include "format/Inputs.h"

#include "support/Failure.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include <algorithm>

using namespace llvm;

namespace ppprofiler {

std::string defaultDirectory() {
  std::string Named = sys::Process::GetEnv("PPPROFILER_DIR").value_or("");
  return Named.empty() ? "." : Named;
}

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

/// A program that is started from the same shell has the same variables.
static std::string remedyForNoProfile() {
  if (sys::Process::GetEnv("PPPROFILER_MODE") == "off")
    return "PPPROFILER_MODE=off is set, so programs record nothing; unset it, "
           "and run the program again";
  if (std::string File = sys::Process::GetEnv("PPPROFILER_FILE").value_or("");
      !File.empty())
    return "PPPROFILER_FILE=" + File +
           " is set, so programs write there; name that file";
  return "run a program that was built with PPProfiler's clang, or name a file "
         "or a directory";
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
    return failure("no profile in " +
                   (Directory == "." ? "this directory" : Directory) + ": " +
                   remedyForNoProfile());

  std::vector<ProfileFile> Files;
  uint64_t NewestNs = 0;
  // A CSV file, or one that opening it will explain.
  std::pair<uint64_t, std::string> NewestOther;
  for (const std::string &Path : *Paths) {
    uint64_t ModifiedNs = modifiedUnixNs(Path);
    if (std::optional<Recording::Peek> Head = Recording::peek(Path)) {
      Files.push_back({Path, ModifiedNs, std::move(*Head)});
      NewestNs = std::max(NewestNs, ModifiedNs);
    } else {
      NewestOther = std::max(NewestOther, {ModifiedNs, Path});
    }
  }
  if (Files.empty() || NewestOther.first > NewestNs)
    return std::vector{NewestOther.second};
  std::vector<std::vector<ProfileFile>> Runs = groupIntoRuns(std::move(Files));
  Paths->clear();
  for (const ProfileFile &File : Runs.back())
    Paths->push_back(File.Path);
  return Paths;
}

Expected<std::vector<ProfileFile>>
findProfiles(ArrayRef<std::string> Arguments) {
  std::vector<ProfileFile> Files;
  auto Add = [&](const std::string &Path) {
    std::optional<Recording::Peek> Head = Recording::peek(Path);
    if (Head)
      Files.push_back({Path, modifiedUnixNs(Path), std::move(*Head)});
    return Head.has_value();
  };
  std::string Default = defaultDirectory();
  // The runtime makes the directory only when it first writes there.
  if (Arguments.empty() && !sys::fs::exists(Default))
    return Files;
  for (const std::string &Argument :
       Arguments.empty() ? ArrayRef(Default) : Arguments) {
    if (std::error_code Code =
            sys::fs::access(Argument, sys::fs::AccessMode::Exist))
      return failure(Argument + ": " + Code.message());
    if (!sys::fs::is_directory(Argument)) {
      if (!Add(Argument))
        return failure(Argument + ": not a profile that this ppprofiler reads");
      continue;
    }
    Expected<std::vector<std::string>> Found =
        profilesIn(Argument, /*AndBelow=*/!Arguments.empty());
    if (!Found)
      return Found.takeError();
    for_each(*Found, Add);
  }
  return Files;
}

Expected<std::vector<std::string>> findInputs(ArrayRef<std::string> Arguments) {
  if (Arguments.empty())
    return newestRun(defaultDirectory());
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
