// What the clang frontend plugin leaves in a module for the passes.

#ifndef PPPROFILER_EXTENSION_FRONTENDMARKS_H
#define PPPROFILER_EXTENSION_FRONTENDMARKS_H

#include "llvm/ADT/StringRef.h"

namespace ppprofiler {

/// The annotation of a function that is declared no_instrument_function, which
/// otherwise leaves no trace in IR.
inline constexpr llvm::StringLiteral OptOutAnnotation = "ppprofiler.opt-out";

/// The flags of a compile unit whose debug information exists only to give
/// the passes files and lines. They strip it once they have read it.
inline constexpr llvm::StringLiteral LinesOnlyFlags = "ppprofiler.lines-only";

} // namespace ppprofiler

#endif
