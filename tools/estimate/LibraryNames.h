// A profile has the dynamic symbols of library functions. The names of the
// others are in files that may be at hand when it is read.

#ifndef PPPROFILER_TOOLS_ESTIMATE_LIBRARYNAMES_H
#define PPPROFILER_TOOLS_ESTIMATE_LIBRARYNAMES_H

#include "model/Profile.h"

namespace ppprofiler {

/// The file that ran, or a copy of it with the same build id.
std::optional<std::string> findBinary(const Process &Owner,
                                      const Module &Loaded);

/// Fills in the symbols that the modules' symbol tables or separate debug files
/// have. It never uses the network.
void nameLibraryFunctions(Profile &Whole);
/// The same, for the locks that are variables of a module.
void nameLocks(Profile &Whole);

} // namespace ppprofiler

#endif
