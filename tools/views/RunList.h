// The runs in a directory, a line for each.

#ifndef PPPROFILER_TOOLS_VIEWS_RUNLIST_H
#define PPPROFILER_TOOLS_VIEWS_RUNLIST_H

#include "format/Launches.h"
#include "views/Screen.h"

namespace ppprofiler {

/// With AllFiles, each further process of a run has a line too.
void printRuns(Screen &Out, llvm::ArrayRef<std::vector<ProfileFile>> Runs,
               bool AllFiles);

} // namespace ppprofiler

#endif
