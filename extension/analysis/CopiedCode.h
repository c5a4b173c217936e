// Finds the functions whose machine code the program copies. A probe finds its
// data by the distance to it, so a copy that had one would crash when it ran.

#ifndef PPPROFILER_EXTENSION_ANALYSIS_COPIEDCODE_H
#define PPPROFILER_EXTENSION_ANALYSIS_COPIEDCODE_H

#include "llvm/IR/Module.h"

namespace ppprofiler {

/// Marks each function whose address, or the start of whose section, may be the
/// source of a memcpy or memmove in M. The address is followed through plain
/// variables and through the arguments of M's functions.
void markCopiedCode(llvm::Module &M);

bool isCopiedCode(const llvm::Function &F);

} // namespace ppprofiler

#endif
