// What a reader must know before believing a profile.

#ifndef PPPROFILER_TOOLS_ESTIMATE_WARNINGS_H
#define PPPROFILER_TOOLS_ESTIMATE_WARNINGS_H

#include "model/Profile.h"

namespace ppprofiler {

/// One warning for each kind of trouble, however many processes have it.
std::vector<std::string> warningsAbout(llvm::ArrayRef<Process> Processes);

} // namespace ppprofiler

#endif
