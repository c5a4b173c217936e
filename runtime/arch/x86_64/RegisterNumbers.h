// DWARF's register numbers on x86-64, from the System V ABI.

#ifndef PPPROFILER_ARCH_X86_64_REGISTERNUMBERS_H
#define PPPROFILER_ARCH_X86_64_REGISTERNUMBERS_H

#include <stdint.h>

namespace ppprofiler::rt::arch {

// rax, rdx, rcx, rbx, rsi, rdi, rbp, rsp, r8 to r15, rip.
inline constexpr unsigned RegisterCount = 17;
inline constexpr unsigned StackPointerRegister = 7;
inline constexpr unsigned FramePointerRegister = 6;
inline constexpr unsigned ReturnAddressRegister = 16;
inline constexpr uint8_t KeptRegisters[] = {16, 3, 6, 12, 13, 14, 15};

/// The bytes that a call instruction pushes: the return address, if any.
inline constexpr unsigned PushedByCall = 8;

inline constexpr unsigned LongestJumpStub = 16;
/// Without its prefixes.
inline constexpr unsigned LongestCall = 7;

} // namespace ppprofiler::rt::arch

#endif
