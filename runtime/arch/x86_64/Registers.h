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

} // namespace ppprofiler::rt::arch

#endif
