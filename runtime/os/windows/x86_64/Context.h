// The registers of a suspended thread.

#ifndef PPPROFILER_OS_WINDOWS_X86_64_CONTEXT_H
#define PPPROFILER_OS_WINDOWS_X86_64_CONTEXT_H

#include "arch/Registers.h"
#include "os/windows/Win32.h"

namespace ppprofiler::rt::os {

/// DWARF's number for each register, in the order of CONTEXT and of the unwind
/// tables: rax, rcx, rdx, rbx, rsp, rbp, rsi, rdi, and r8 to r15.
inline constexpr uint8_t DwarfNumbers[16] = {0, 2, 1,  3,  7,  6,  4,  5,
                                             8, 9, 10, 11, 12, 13, 14, 15};

inline bool readRegisters(HANDLE Thread, arch::Registers &Seen) {
  CONTEXT Context;
  // NOLINTNEXTLINE(misc-redundant-expression): both name the processor.
  Context.ContextFlags = CONTEXT_CONTROL | CONTEXT_INTEGER;
  if (!GetThreadContext(Thread, &Context))
    return false;
  const auto *Values =
      pointerAt<const uintptr_t>(addressOf(&Context) + offsetof(CONTEXT, Rax));
  for (unsigned I = 0; I < sizeof(DwarfNumbers); ++I)
    Seen.Values[DwarfNumbers[I]] = Values[I];
  Seen.ProgramCounter = Context.Rip;
  return true;
}

} // namespace ppprofiler::rt::os

#endif
