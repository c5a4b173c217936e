// arch/Registers.h for x86-64.

#ifndef PPPROFILER_ARCH_X86_64_REGISTERS_H
#define PPPROFILER_ARCH_X86_64_REGISTERS_H

namespace ppprofiler::rt::arch {

__attribute__((always_inline)) inline void captureRegisters(Registers &Now) {
  asm volatile("movq %%rbx, 3*8(%1)\n\t"
               "movq %%rbp, 6*8(%1)\n\t"
               "movq %%rsp, 7*8(%1)\n\t"
               "movq %%r12, 12*8(%1)\n\t"
               "movq %%r13, 13*8(%1)\n\t"
               "movq %%r14, 14*8(%1)\n\t"
               "movq %%r15, 15*8(%1)\n\t"
               "leaq -7(%%rip), %0"
               : "=&a"(Now.ProgramCounter)
               : "d"(Now.Values)
               : "memory");
}

inline bool isJumpStub(const uint8_t (&Code)[LongestJumpStub]) {
  constexpr uint8_t BoundsPrefix = 0xf2;
  const uint8_t *Next = Code;
  // endbr64
  if (Next[0] == 0xf3 && Next[1] == 0x0f && Next[2] == 0x1e && Next[3] == 0xfa)
    Next += 4;
  Next += *Next == BoundsPrefix;
  // jmp *N(%rip)
  return Next[0] == 0xff && Next[1] == 0x25;
}

inline bool endsWithCall(const uint8_t (&Code)[LongestCall]) {
  const uint8_t *End = Code + LongestCall;
  if (End[-5] == 0xe8)
    return true;
  // An indirect call is ff /2, then perhaps a SIB byte and a displacement.
  for (const uint8_t *At = Code; At + 2 <= End; ++At) {
    if (At[0] != 0xff || (At[1] & 0x38) != 0x10)
      continue;
    unsigned Mode = At[1] >> 6;
    bool HasSib = Mode != 3 && (At[1] & 7) == 4;
    if (At + 2 + HasSib > End)
      continue;
    bool HasNoBase = Mode == 0 && (At[1 + HasSib] & 7) == 5;
    unsigned Displacement = Mode == 2 || HasNoBase ? 4 : Mode == 1;
    if (At + 2 + HasSib + Displacement == End)
      return true;
  }
  return false;
}

} // namespace ppprofiler::rt::arch

#endif
