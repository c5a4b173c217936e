// Adds the requests that tell the runtime which test or benchmark runs, as
// abi/Tests.h describes them.

#ifndef PPPROFILER_EXTENSION_PASSES_TESTMARKS_H
#define PPPROFILER_EXTENSION_PASSES_TESTMARKS_H

#include "abi/Tests.h"

#include "llvm/ADT/SmallPtrSet.h"
#include "llvm/IR/Module.h"

namespace ppprofiler {

/// WithoutRow has the functions that opted out, which stay as they are. It
/// gains the inline functions that start and end a benchmark's loop: a region
/// ends with the function that began it, and this one must outlive them.
void markTests(llvm::Module &M, const abi::TestFields &Fields,
               llvm::SmallPtrSetImpl<const llvm::Function *> &WithoutRow);

/// In a module that calls ppprofiler_region_items, makes every region one that
/// has counts of its own at the light level too.
void markCountedRegions(llvm::Module &M);

} // namespace ppprofiler

#endif
