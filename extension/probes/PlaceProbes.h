// Replaces one function's hooks with probes.

#ifndef PPPROFILER_EXTENSION_PROBES_PLACEPROBES_H
#define PPPROFILER_EXTENSION_PROBES_PLACEPROBES_H

#include "X86Probes.h"

#include "llvm/ADT/SmallPtrSet.h"

namespace ppprofiler {

/// What is known of a module's calls before any function is changed.
struct CallFacts {
  /// The tail calls that may have to jump.
  llvm::SmallPtrSet<llvm::CallInst *, 16> CyclicTailCalls;
  /// The calls that may return with another row current, because code that has
  /// no probes caught an exception or a jump, or switched stacks.
  llvm::SmallPtrSet<const llvm::CallBase *, 32> MayLoseRow;
};

/// Own is F's own row, if it has one.
void placeProbes(llvm::Function &F, SourceFunction Own, const CallFacts &Facts,
                 X86Probes &Probes);

} // namespace ppprofiler

#endif
