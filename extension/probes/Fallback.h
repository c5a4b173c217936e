// What an object does with its events when it has no runtime, or the runtime
// stays out: it passes them to the program's own hooks, if there are any, and
// gives each function a scratch block whose counts nobody reads.

#ifndef PPPROFILER_EXTENSION_PROBES_FALLBACK_H
#define PPPROFILER_EXTENSION_PROBES_FALLBACK_H

#include "llvm/IR/Function.h"

namespace ppprofiler {

/// Fills the empty F, which has the type of a Stub. It uses neither the thread
/// pointer nor a library.
void writeFallback(llvm::Function &F, llvm::GlobalVariable &Unit,
                   uint32_t MostSlots, uint32_t MostCounters);

} // namespace ppprofiler

#endif
