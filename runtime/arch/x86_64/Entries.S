// From the registers of a probe to ordinary calls. A probe keeps the vector
// registers, so the runtime is compiled to use none.

#include <cet.h>

.macro FUNCTION name
  .text
  .p2align 4
  .globl \name
  .hidden \name
  .type \name, @function
\name:
.endm

.macro PUSH registers:vararg
  .irp register, \registers
  pushq \register
  .cfi_adjust_cfa_offset 8
  .endr
.endm

.macro POP registers:vararg
  .irp register, \registers
  popq \register
  .cfi_adjust_cfa_offset -8
  .endr
.endm

// LLVM's preserve_most leaves only r11, the result and the vector registers to
// the callee.
FUNCTION ppprofilerHandlerEntry
  .cfi_startproc
  endbr64
  pushq %rbp
  .cfi_def_cfa_offset 16
  .cfi_offset %rbp, -16
  movq %rsp, %rbp
  .cfi_def_cfa_register %rbp
  andq $-16, %rsp
  // Twice, to keep the stack aligned.
  .irp register, %rcx, %rdx, %rsi, %rdi, %r8, %r9, %r10, %r10
  pushq \register
  .endr
  movq %r10, %rcx
  movq (%rbp), %r8
  call ppprofilerHandle
  .irp register, %r10, %r10, %r9, %r8, %rdi, %rsi, %rdx, %rcx
  popq \register
  .endr
  leave
  .cfi_def_cfa %rsp, 8
  ret
  .cfi_endproc
  .size ppprofilerHandlerEntry, . - ppprofilerHandlerEntry

.macro HANDLER name, attempt
FUNCTION \name
  .cfi_startproc
  endbr64
  PUSH %rcx, %rdx, %rsi, %rdi, %r8, %r9, %r10
  movq %r10, %rdx
  call \attempt
  POP %r10, %r9, %r8, %rdi, %rsi, %rdx, %rcx
  testq %rax, %rax
  jz ppprofilerHandlerEntry
  ret
  .cfi_endproc
  .size \name, . - \name
.endm

HANDLER ppprofilerTreeEntry, ppprofilerTryTree
HANDLER ppprofilerTraceEntry, ppprofilerTryTrace

  .section .note.GNU-stack, "", @progbits
