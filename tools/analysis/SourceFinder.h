// Finds and reads the source files that a profile names. A profile has no copy
// of them, so each comes with whether it may have changed since.

#ifndef PPPROFILER_TOOLS_ANALYSIS_SOURCEFINDER_H
#define PPPROFILER_TOOLS_ANALYSIS_SOURCEFINDER_H

#include "model/Profile.h"
#include "llvm/Support/MemoryBuffer.h"
#include <map>

namespace ppprofiler {

struct SourceFile {
  enum class State {
    Read,
    /// It was read, but was written after SourceSearch::UnchangedUntilUnixNs.
    Changed,
    Missing,
    /// It lies outside the directories of a confined search, and was not read.
    Outside,
    Unreadable,
  };

  State Is = State::Missing;
  /// Where it was found.
  std::string Path;
  /// Why it is missing or unreadable.
  std::string Problem;
  std::unique_ptr<llvm::MemoryBuffer> Bytes;
  /// In Bytes, without their endings and trailing spaces.
  std::vector<llvm::StringRef> Lines;
};

struct SourceSearch {
  /// Searched before the place that the profile names.
  std::vector<std::string> Directories;
  /// For output that gets shared, as a profile can name any file. Nothing
  /// outside Directories is read, and no file stands in for another because
  /// their paths end alike.
  bool IsConfined = false;
  /// 0 if a file's date does not matter.
  uint64_t UnchangedUntilUnixNs = 0;
};

class SourceFinder {
public:
  /// Fails if one of the directories is none.
  static llvm::Expected<SourceFinder> create(const Profile &Source,
                                             SourceSearch Search);

  /// Name is as the profile has it. Each file is read only once.
  const SourceFile &open(llvm::StringRef Name);
  /// Those that were asked for so far, by name.
  const std::map<std::string, SourceFile, std::less<>> &files() const {
    return Files;
  }

private:
  std::vector<std::string> placesOf(llvm::StringRef Name) const;
  bool mayRead(llvm::StringRef RealPath) const;
  SourceFile read(llvm::StringRef Name) const;

  SourceSearch Search;
  /// The real paths of its directories, each ending in a separator.
  std::vector<std::string> Roots;
  /// The programs' directories, where a build's relative paths often start.
  std::vector<std::string> NearPrograms;
  std::map<std::string, SourceFile, std::less<>> Files;
};

/// When the first process's program was linked, or else when it started. 0 if
/// the profile has no date.
uint64_t builtUnixNs(const Profile &Source);

/// With each tab replaced by spaces, up to the next multiple of four columns.
std::string withoutTabs(llvm::StringRef Line);

} // namespace ppprofiler

#endif
