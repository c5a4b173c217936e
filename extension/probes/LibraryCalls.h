// The library calls that the runtime wants to hear of. It is told at the call
// site, so that no function has to be intercepted.

#ifndef PPPROFILER_EXTENSION_PROBES_LIBRARYCALLS_H
#define PPPROFILER_EXTENSION_PROBES_LIBRARYCALLS_H

#include "X86Probes.h"

namespace ppprofiler {

bool isNoticedCall(const llvm::CallBase &Call);

/// Whether Call looks as if it may return on another thread.
bool switchesStacks(const llvm::CallBase &Call);

/// Adds the notices around Call, if it has any.
void addNotices(llvm::CallBase &Call, X86Probes &Probes);

/// Where code goes that must run when Call returns, and only then.
llvm::Instruction *pointAfter(llvm::CallBase &Call);

} // namespace ppprofiler

#endif
