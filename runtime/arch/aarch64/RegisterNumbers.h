// DWARF's register numbers on AArch64, from Arm's "DWARF for the Arm 64-bit
// Architecture".

#ifndef PPPROFILER_ARCH_AARCH64_REGISTERNUMBERS_H
#define PPPROFILER_ARCH_AARCH64_REGISTERNUMBERS_H

#include <stdint.h>

namespace ppprofiler::rt::arch {

// x0 to x30, sp.
inline constexpr unsigned RegisterCount = 32;
inline constexpr unsigned StackPointerRegister = 31;
inline constexpr unsigned FramePointerRegister = 29;
inline constexpr unsigned ReturnAddressRegister = 30;
inline constexpr uint8_t KeptRegisters[] = {30, 19, 20, 21, 22, 23,
                                            24, 25, 26, 27, 28, 29};

inline constexpr unsigned PushedByCall = 0;

/// An entry of the PLT with both kinds of branch protection.
inline constexpr unsigned LongestJumpStub = 24;
inline constexpr unsigned LongestCall = 4;

} // namespace ppprofiler::rt::arch

#endif
