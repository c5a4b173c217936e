// A program may define malloc or operator delete itself. Each call of such a
// function must be able to reach the heap's hooks, as abi/OwnAllocator.h says.

#ifndef PPPROFILER_EXTENSION_PASSES_OWNALLOCATORS_H
#define PPPROFILER_EXTENSION_PASSES_OWNALLOCATORS_H

#include "llvm/IR/Module.h"

namespace ppprofiler {

/// Keeps the module's definitions of the standard allocation functions from
/// being inlined, and their calls and arguments from being dropped.
void keepCallsOfAllocators(llvm::Module &M);

/// Gives those functions their first lines, in front of any probe. False if the
/// module has none.
bool addDetoursToAllocators(llvm::Module &M);

} // namespace ppprofiler

#endif
