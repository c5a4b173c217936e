// Finds the source that a profile's lines refer to. A profile has no copy of
// it, so text is given only where nothing suggests that it has changed.

#ifndef PPPROFILER_TOOLS_ANALYSIS_SOURCEFINDER_H
#define PPPROFILER_TOOLS_ANALYSIS_SOURCEFINDER_H

#include "model/Profile.h"
#include "llvm/ADT/StringMap.h"

namespace ppprofiler {

class SourceFinder {
public:
  /// Directories are searched before the place that the profile names. With
  /// IsTrusted, a file's date does not matter.
  SourceFinder(const Profile &Source, std::vector<std::string> Directories,
               bool IsTrusted);

  /// Without their endings. Empty, with a warning the first time, unless the
  /// file is there, unchanged, and has at least LeastLines.
  llvm::ArrayRef<std::string> linesOf(llvm::StringRef File,
                                      uint32_t LeastLines);
  std::vector<std::string> takeWarnings() {
    return std::exchange(Warnings, {});
  }

private:
  std::optional<std::string> find(llvm::StringRef File) const;
  llvm::Expected<std::vector<std::string>> read(llvm::StringRef File) const;

  std::vector<std::string> Directories;
  /// Those of the programs, where a build's relative paths often start.
  std::vector<std::string> NearPrograms;
  /// A file that was written later has changed.
  uint64_t BuiltUnixNs = ~uint64_t{0};
  llvm::StringMap<std::vector<std::string>> Files;
  std::vector<std::string> Warnings;
};

} // namespace ppprofiler

#endif
