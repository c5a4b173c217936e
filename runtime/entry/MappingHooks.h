// Tells the heap of anonymous mappings, around the calls that a stub brackets.
// Both do nothing for any other call, or unless the heap is followed.

#ifndef PPPROFILER_ENTRY_MAPPINGHOOKS_H
#define PPPROFILER_ENTRY_MAPPINGHOOKS_H

#include "arch/ImportStubs.h"

namespace ppprofiler::rt {

/// True if it needs afterMapping.
bool beforeMapping(const arch::OpenCall &Call);
void afterMapping(const arch::OpenCall &Call);

} // namespace ppprofiler::rt

#endif
