// What -Rpass=ppprofiler, -Rpass-missed=ppprofiler and --stats print.

#ifndef PPPROFILER_EXTENSION_REMARKS_H
#define PPPROFILER_EXTENSION_REMARKS_H

#include "Rows.h"

namespace ppprofiler {

void remarkOwnRow(const llvm::Function &F);
void remarkInlinedRow(const llvm::Instruction &Entry, Row Inlined);

/// Says "F has no row", followed by Reason.
void remarkNoRow(const llvm::Function &F, llvm::StringRef Reason);

void reportInstrumentedCount(unsigned Count);

} // namespace ppprofiler

#endif
