// The ways into and out of a signal handler, and into a thread, on AArch64 Linux.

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

// The handler that stands in front of the program's: see SignalActions.h.
  .globl ppprofilerSignalFront
  .hidden ppprofilerSignalFront
  .type ppprofilerSignalFront, @function
ppprofilerSignalFront:
  .cfi_startproc
  paciasp
  .cfi_negate_ra_state
  mov x3, sp
  stp x29, x30, [sp, #-48]!
  .cfi_def_cfa_offset 48
  .cfi_offset x29, -48
  .cfi_offset x30, -40
  stp x0, x1, [sp, #16]
  str x2, [sp, #32]
  bl ppprofilerRouteSignal
  mov x16, x0
  mov x9, x1
  ldp x0, x1, [sp, #16]
  ldr x2, [sp, #32]
  ldp x29, x30, [sp], #48
  .cfi_def_cfa_offset 0
  .cfi_restore x29
  .cfi_restore x30
  autiasp
  .cfi_negate_ra_state
  cbz x16, 1f
  add sp, sp, x9
  add x1, x1, x9
  add x2, x2, x9
  add x29, x29, x9
  br x16
1:
  ret
  .cfi_endproc
  .size ppprofilerSignalFront, . - ppprofilerSignalFront

// See Descriptors.cpp. The new thread starts with its parent's registers.
  .globl ppprofilerClone
  .hidden ppprofilerClone
  .type ppprofilerClone, @function
ppprofilerClone:
  .cfi_startproc
  bti c
  mov x8, #SYS_clone
  svc #0
  cbz x0, 1f
  ret
1:
  .cfi_undefined x30
  mov x0, x3
  blr x2
  mov x0, #0
  mov x8, #SYS_exit
  svc #0
  .cfi_endproc
  .size ppprofilerClone, . - ppprofilerClone

  .section .note.GNU-stack, "", @progbits
