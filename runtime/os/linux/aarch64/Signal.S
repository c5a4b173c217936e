// The way back from a signal handler on AArch64 Linux.

#include "arch/Assembly.h"

#include <sys/syscall.h>

// Unwinders know a signal frame by these very instructions, provided that no
// table covers them or the one before.
  .text
  .p2align 4
  nop
  .globl ppprofilerSignalReturn
  .hidden ppprofilerSignalReturn
  .type ppprofilerSignalReturn, @function
ppprofilerSignalReturn:
  mov x8, #SYS_rt_sigreturn
  svc #0
  .size ppprofilerSignalReturn, . - ppprofilerSignalReturn

// The kernel refuses to change the signal stack that the caller is on, and goes
// by the stack pointer.
  .globl ppprofilerSigaltstackFromNowhere
  .hidden ppprofilerSigaltstackFromNowhere
  .type ppprofilerSigaltstackFromNowhere, @function
ppprofilerSigaltstackFromNowhere:
  .cfi_startproc
  bti c
  mov x2, sp
  .cfi_def_cfa_register x2
  mov x1, #0
  mov sp, x1
  mov x8, #SYS_sigaltstack
  svc #0
  mov sp, x2
  .cfi_def_cfa_register sp
  ret
  .cfi_endproc
  .size ppprofilerSigaltstackFromNowhere, . - ppprofilerSigaltstackFromNowhere

  .section .note.GNU-stack, "", @progbits
