// Files of "enter|NAME|CPU_NS|FRAME" and "exit|..." lines.

#ifndef PPPROFILER_TOOLS_FORMAT_CSVEVENTS_H
#define PPPROFILER_TOOLS_FORMAT_CSVEVENTS_H

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"
#include <string>
#include <vector>

namespace ppprofiler {

/// Turns the lines into the bytes of a trace file, so that nothing after the
/// reader knows of CSV.
llvm::Expected<std::string>
convertCsvEvents(llvm::StringRef Text, llvm::StringRef Path,
                 std::vector<std::string> &Warnings);

} // namespace ppprofiler

#endif
