// Finds what analysis/FrontendFacts.h carries to the passes.

#ifndef PPPROFILER_EXTENSION_FRONTEND_UNITFACTS_H
#define PPPROFILER_EXTENSION_FRONTEND_UNITFACTS_H

namespace clang {
class CompilerInstance;
} // namespace clang

namespace ppprofiler {

/// Call it once the source is parsed, and before its module is finished.
void addUnitFacts(clang::CompilerInstance &Compiler);

} // namespace ppprofiler

#endif
