// Samples come on the kernel's tick, so a program that keeps step with the tick
// can hide a function from all of them. Its counts and its first calls, which
// were timed, give it away.

#ifndef PPPROFILER_TOOLS_FORMAT_INSTEP_H
#define PPPROFILER_TOOLS_FORMAT_INSTEP_H

#include "format/UnsampledTime.h"

namespace ppprofiler {

/// Where a hot node has far fewer samples than both its timed calls and its
/// work call for, gives it the lesser of those two estimates, out of what the
/// samples gave to others below the same timed node. Evidence is indexed by
/// node.
void mendSamplesInStep(CallTree &Tree,
                       llvm::ArrayRef<IntervalEvidence> Evidence,
                       uint64_t TickNs);

/// The same for flat code, which times no call, so that work is all there is to
/// go by. Its nodes are those from First on.
void mendFlatSamplesInStep(CallTree &Tree, NodeId First, uint64_t TickNs);

} // namespace ppprofiler

#endif
