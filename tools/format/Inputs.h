// Which files a command's arguments mean.

#ifndef PPPROFILER_TOOLS_FORMAT_INPUTS_H
#define PPPROFILER_TOOLS_FORMAT_INPUTS_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"
#include <string>
#include <vector>

namespace ppprofiler {

/// A directory means the .ppp files in and below it, and no argument at all
/// the newest run in the current directory.
llvm::Expected<std::vector<std::string>>
findInputs(llvm::ArrayRef<std::string> Arguments);

/// The .ppp files of a directory, ordered by name.
llvm::Expected<std::vector<std::string>> profilesIn(llvm::StringRef Directory,
                                                    bool AndBelow);

/// The files of the process in Directory that started last, of those that
/// started it, and of all that they started.
llvm::Expected<std::vector<std::string>> newestRun(llvm::StringRef Directory);

} // namespace ppprofiler

#endif
