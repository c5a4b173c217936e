// Changes the target of machine code's direct calls. Each folder beside this
// file defines it.

#ifndef PPPROFILER_ARCH_DIRECTCALLS_H
#define PPPROFILER_ARCH_DIRECTCALLS_H

#include <stdint.h>

namespace ppprofiler::rt::arch {

/// Where the instruction at Address ends. Zero if it is not understood.
uintptr_t nextInstruction(uintptr_t Address);

/// Where the bytes at Address lead, if they read as a direct call or jump; else
/// zero. They may also be part of another instruction.
inline uintptr_t directTarget(uintptr_t Address);
inline void setDirectTarget(uintptr_t Address, uintptr_t Target);

} // namespace ppprofiler::rt::arch

#if defined(__x86_64__)
#include "x86_64/DirectCalls.h"
#endif

#endif
