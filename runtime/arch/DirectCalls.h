// Changes the target of machine code's direct calls. Each folder beside this
// file defines it.

#ifndef PPPROFILER_ARCH_DIRECTCALLS_H
#define PPPROFILER_ARCH_DIRECTCALLS_H

#include <stdint.h>

namespace ppprofiler::rt::arch {

/// Has the calls and jumps to From, in that writable code, lead To instead.
inline void redirectCalls(uintptr_t Start, uintptr_t End, uintptr_t From,
                          uintptr_t To);

} // namespace ppprofiler::rt::arch

#if defined(__x86_64__)
#include "x86_64/DirectCalls.h"
#endif

#endif
