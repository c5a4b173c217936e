// Functions whose callers are all known take their slot as one more argument,
// in a register that no convention uses. Their probe needs neither the gate,
// the thread's position nor a key.

#ifndef PPPROFILER_EXTENSION_PROBES_DIRECTCALLS_H
#define PPPROFILER_EXTENSION_PROBES_DIRECTCALLS_H

#include "targets/Target.h"

#include "llvm/ADT/SmallPtrSet.h"

namespace ppprofiler {

/// Whether F can take the argument. Planned are the functions that get probes.
bool canBeHandedSlot(
    const llvm::Function &F, const Target &Machine,
    const llvm::SmallPtrSetImpl<const llvm::Function *> &Planned);

/// Moves F's name, body and callers to a function that has the argument last,
/// and leaves F to be erased. The callers pass poison.
llvm::Function *addSlotArgument(llvm::Function &F);

} // namespace ppprofiler

#endif
