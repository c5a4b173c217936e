// Changes the target of machine code's direct calls. Each folder beside this
// file defines what is declared here, and:
//
//   DirectCall       such an instruction, with its size and alignment
//   DirectCallReach  beyond this distance, a linker puts a veneer in between
//   nextInstruction  where the one at an address ends; zero if not understood

#ifndef PPPROFILER_ARCH_DIRECTCALLS_H
#define PPPROFILER_ARCH_DIRECTCALLS_H

#include <stdint.h>

namespace ppprofiler::rt::arch {

/// Where the bytes at Address lead, if they read as a direct call or jump; else
/// zero. They may also be part of another instruction.
inline uintptr_t directTarget(uintptr_t Address);
inline void setDirectTarget(uintptr_t Address, uintptr_t Target);

} // namespace ppprofiler::rt::arch

#if defined(__x86_64__)
#include "x86_64/DirectCalls.h"
#elif defined(__aarch64__)
#include "aarch64/DirectCalls.h"
#endif

#endif
