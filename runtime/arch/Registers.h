// A thread's registers, as far as unwinding its stack needs them. They are
// numbered as in the processor's DWARF call frame information. Each folder
// beside this file defines:
//
//   RegisterCount, StackPointerRegister, ReturnAddressRegister, PushedByCall
//   FramePointerRegister, LongestJumpStub, LongestCall
//   KeptRegisters  those that a callee saves, and the return address

#ifndef PPPROFILER_ARCH_REGISTERS_H
#define PPPROFILER_ARCH_REGISTERS_H

#if defined(__x86_64__)
#include "x86_64/RegisterNumbers.h"
#elif defined(__aarch64__)
#include "aarch64/RegisterNumbers.h"
#endif

#include <stddef.h>
#include <stdint.h>

namespace ppprofiler::rt::arch {

struct Registers {
  uintptr_t ProgramCounter;
  uintptr_t Values[RegisterCount];

  uintptr_t stackPointer() const { return Values[StackPointerRegister]; }
};

/// The stack pointer and the KeptRegisters of the calling function, which must
/// not return while they are in use.
inline void captureRegisters(Registers &Now);

/// Whether Code only jumps on through a pointer, as a linker's stub does. The
/// stack is then as the call left it. Some linkers describe no stubs.
inline bool isJumpStub(const uint8_t (&Code)[LongestJumpStub]);

/// Whether the last bytes of Code read as a call, direct or indirect.
inline bool endsWithCall(const uint8_t (&Code)[LongestCall]);

} // namespace ppprofiler::rt::arch

#if defined(__x86_64__)
#include "x86_64/Registers.h"
#elif defined(__aarch64__)
#include "aarch64/Registers.h"
#endif

#endif
