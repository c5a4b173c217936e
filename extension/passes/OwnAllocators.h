// A program may define malloc or operator delete itself. The runtime follows
// such an allocator by redirecting its calls, so those must stay calls.

#ifndef PPPROFILER_EXTENSION_PASSES_OWNALLOCATORS_H
#define PPPROFILER_EXTENSION_PASSES_OWNALLOCATORS_H

#include "llvm/IR/Module.h"

namespace ppprofiler {

/// Keeps the module's definitions of the standard allocation functions from
/// being inlined, and their calls and arguments from being dropped.
void keepCallsOfAllocators(llvm::Module &M);

} // namespace ppprofiler

#endif
