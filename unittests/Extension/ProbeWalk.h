// Follows every way through a function that has its probes, as the runtime
// would see it if it watched every slot.

#ifndef PPPROFILER_UNITTESTS_EXTENSION_PROBEWALK_H
#define PPPROFILER_UNITTESTS_EXTENSION_PROBEWALK_H

#include "llvm/IR/Function.h"

#include <string>

namespace ppprofiler::test {

/// Whether I may be the last instruction to run in its function.
bool mayLeave(const llvm::Instruction &I);

/// Empty if F's first event is its entry and comes before any call, its scopes
/// nest, and none is open when it ends. Flat code needs only the entry.
std::string walkProbes(const llvm::Function &F, bool WithUnwinding);

} // namespace ppprofiler::test

#endif
