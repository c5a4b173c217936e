// arch/Registers.h for AArch64.

#ifndef PPPROFILER_ARCH_AARCH64_REGISTERS_H
#define PPPROFILER_ARCH_AARCH64_REGISTERS_H

namespace ppprofiler::rt::arch {

__attribute__((always_inline)) inline void captureRegisters(Registers &Now) {
  // A register that a callee saves must still hold what the tables say.
  register uintptr_t Here asm("x0");
  register uintptr_t *Values asm("x1") = Now.Values;
  asm volatile("stp x19, x20, [%1, #19*8]\n\t"
               "stp x21, x22, [%1, #21*8]\n\t"
               "stp x23, x24, [%1, #23*8]\n\t"
               "stp x25, x26, [%1, #25*8]\n\t"
               "stp x27, x28, [%1, #27*8]\n\t"
               "stp x29, x30, [%1, #29*8]\n\t"
               "mov %0, sp\n\t"
               "str %0, [%1, #31*8]\n\t"
               "adr %0, ."
               : "=&r"(Here)
               : "r"(Values)
               : "memory");
  Now.ProgramCounter = Here;
}

// An entry of the PLT and a veneer both compute an address in x16 or x17, and
// then jump there.
inline bool isJumpStub(const uint8_t (&Code)[LongestJumpStub]) {
  for (unsigned At = 0; At < LongestJumpStub; At += sizeof(uint32_t)) {
    uint32_t Word = 0;
    __builtin_memcpy(&Word, Code + At, sizeof(Word));
    bool Jumps = (Word & 0xffffffdf) == 0xd61f0200;
    if (Jumps)
      return true;
    bool IsHint = (Word & 0xfffff01f) == 0xd503201f;
    bool IsAddress = (Word & 0x1f000000) == 0x10000000;
    bool IsAdd =
        (Word & 0xff000000) == 0x91000000 || (Word & 0xff000000) == 0x8b000000;
    bool IsLoad =
        (Word & 0xffc00000) == 0xf9400000 || (Word & 0xff000000) == 0x58000000;
    bool WritesScratch = (Word & 0x1e) == 16;
    if (!IsHint && !(WritesScratch && (IsAddress || IsAdd || IsLoad)))
      return false;
  }
  return false;
}

inline bool endsWithCall(const uint8_t (&Code)[LongestCall]) {
  uint32_t Word = 0;
  __builtin_memcpy(&Word, Code, sizeof(Word));
  // bl; blr; and the forms of blr that authenticate their target.
  return (Word & 0xfc000000) == 0x94000000 ||
         (Word & 0xfffffc1f) == 0xd63f0000 || (Word & 0xfefff800) == 0xd63f0800;
}

} // namespace ppprofiler::rt::arch

#endif
