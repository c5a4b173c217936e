// From the registers of a probe to ordinary calls. LLVM's preserve_most has the
// callee keep x9 to x15, besides what any function keeps. The compiler saves all
// vector and SVE state that it needs, and expects nothing of x16 and x17.
//
// A probe passes the event, the context, the argument, and the address of a
// return address, which is the second word of a frame record.

#include "arch/Assembly.h"

.macro BEGIN name
  .text
  .p2align 4
  .globl \name
  .hidden \name
  .type \name, @function
\name:
  .cfi_startproc
  // It is a landing pad too.
  paciasp
  .cfi_negate_ra_state
  stp x29, x30, [sp, #-112]!
  .cfi_def_cfa_offset 112
  .cfi_offset x29, -112
  .cfi_offset x30, -104
  mov x29, sp
  stp x9, x10, [sp, #16]
  stp x11, x12, [sp, #32]
  stp x13, x14, [sp, #48]
  str x15, [sp, #64]
.endm

.macro END name
  ldp x9, x10, [sp, #16]
  ldp x11, x12, [sp, #32]
  ldp x13, x14, [sp, #48]
  ldr x15, [sp, #64]
  ldp x29, x30, [sp], #112
  .cfi_def_cfa_offset 0
  .cfi_restore x29
  .cfi_restore x30
  autiasp
  .cfi_negate_ra_state
  ret
  .cfi_endproc
  .size \name, . - \name
.endm

.macro HANDLE
  mov x5, x0
  mov x0, x1
  mov x1, x2
  mov x2, x3
  ldur x4, [x3, #-8]
  mov x3, x5
  bl ppprofilerHandle
.endm

BEGIN ppprofilerHandlerEntry
  HANDLE
END ppprofilerHandlerEntry

.macro HANDLER name, attempt
BEGIN \name
  stp x0, x1, [sp, #80]
  stp x2, x3, [sp, #96]
  mov x3, x0
  mov x0, x1
  mov x1, x2
  mov x2, x3
  bl \attempt
  cbnz x0, 1f
  ldp x0, x1, [sp, #80]
  ldp x2, x3, [sp, #96]
  HANDLE
1:
END \name
.endm

HANDLER ppprofilerTreeEntry, ppprofilerTryTree
HANDLER ppprofilerTraceEntry, ppprofilerTryTrace

  .section .note.GNU-stack, "", @progbits
