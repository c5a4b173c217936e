// What -Rpass=ppprofiler, -Rpass-missed=ppprofiler and --stats print.

#ifndef PPPROFILER_EXTENSION_PASSES_REMARKS_H
#define PPPROFILER_EXTENSION_PASSES_REMARKS_H

#include "analysis/SourceFunction.h"

namespace ppprofiler {

void remarkOwnRow(const llvm::Function &F);
void remarkInlinedRow(const llvm::Instruction &Entry, SourceFunction Inlined);

/// Says "F has no row", followed by Reason.
void remarkNoRow(const llvm::Function &F, llvm::StringRef Reason);

void reportInstrumentedCount(unsigned Count);

} // namespace ppprofiler

#endif
