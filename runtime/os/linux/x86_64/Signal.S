// The way back from a signal handler on x86-64 Linux.

#include <cet.h>

  .text
  .p2align 4
// Unwinders know a signal frame by these very bytes, if nothing describes the
// byte before them.
  nop
  .globl ppprofilerSignalReturn
  .hidden ppprofilerSignalReturn
  .type ppprofilerSignalReturn, @function
ppprofilerSignalReturn:
  movq $15, %rax
  syscall
  .size ppprofilerSignalReturn, . - ppprofilerSignalReturn

  .section .note.GNU-stack, "", @progbits
