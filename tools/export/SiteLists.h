// The lists `sites` and `loops` of the report in JSON.

#ifndef PPPROFILER_TOOLS_EXPORT_SITELISTS_H
#define PPPROFILER_TOOLS_EXPORT_SITELISTS_H

#include "analysis/View.h"
#include "llvm/Support/JSON.h"

namespace ppprofiler {

/// Adds both to the object that is open.
void writeSiteLists(llvm::json::OStream &Json, const View &Shown);
/// The list "library_functions".
void writeLibraryFunctions(llvm::json::OStream &Json, const View &Shown);

} // namespace ppprofiler

#endif
