// Which files a command's arguments mean.

#ifndef PPPROFILER_TOOLS_FORMAT_INPUTS_H
#define PPPROFILER_TOOLS_FORMAT_INPUTS_H

#include "format/Launches.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"
#include <string>
#include <vector>

namespace ppprofiler {

/// PPPROFILER_DIR, or else the current directory.
std::string defaultDirectory();

/// A directory means the .ppp files in and below it, and no argument at all
/// the newest run in the default directory.
llvm::Expected<std::vector<std::string>>
findInputs(llvm::ArrayRef<std::string> Arguments);

/// Likewise, but no argument means every run in the default directory, and a
/// directory's files that are no profiles are left out.
llvm::Expected<std::vector<ProfileFile>>
findProfiles(llvm::ArrayRef<std::string> Arguments);

/// The .ppp files of a directory, ordered by name.
llvm::Expected<std::vector<std::string>> profilesIn(llvm::StringRef Directory,
                                                    bool AndBelow);

/// The files of the run whose process in Directory started last.
llvm::Expected<std::vector<std::string>> newestRun(llvm::StringRef Directory);

} // namespace ppprofiler

#endif
