// From the registers of a probe to ordinary calls. ABI 1 keeps the vector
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

.macro SAVE
  .cfi_startproc
  endbr64
  pushq %rbp
  .cfi_def_cfa_offset 16
  .cfi_offset %rbp, -16
  movq %rsp, %rbp
  .cfi_def_cfa_register %rbp
  andq $-16, %rsp
  pushq %rcx
  pushq %rdx
  pushq %rsi
  pushq %rdi
  pushq %r8
  pushq %r9
.endm

.macro RESTORE name
  popq %r9
  popq %r8
  popq %rdi
  popq %rsi
  popq %rdx
  popq %rcx
  leave
  .cfi_def_cfa %rsp, 8
  ret
  .cfi_endproc
  .size \name, . - \name
.endm

FUNCTION ppprofilerEnterEntry
  SAVE
  movq %r10, %rdi
  movq %rbp, %rsi
  call ppprofilerEnter
  movq %rdx, %r10
  RESTORE ppprofilerEnterEntry

FUNCTION ppprofilerExitEntry
  SAVE
  movq %r10, %rdi
  pushq %rax
  pushq %rax
  call ppprofilerExit
  popq %rax
  popq %rax
  RESTORE ppprofilerExitEntry

FUNCTION ppprofilerNotifyEntry
  SAVE
  movq %r10, %rdi
  movl %eax, %esi
  call ppprofilerNotify
  RESTORE ppprofilerNotifyEntry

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
  SAVE
  pushq %r10
  pushq %r10
  movq %r10, %rcx
  movq (%rbp), %r8
  call ppprofilerHandle
  popq %r10
  popq %r10
  RESTORE ppprofilerHandlerEntry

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
