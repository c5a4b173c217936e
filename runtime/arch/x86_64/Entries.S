// From the registers of a probe (abi/ProbeAbi.h) to ordinary calls. The
// runtime is compiled to use no vector register.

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
  movq %r10, %rdi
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
  movq %rbp, %rsi
  call ppprofilerEnter
  movq %rdx, %r10
  RESTORE ppprofilerEnterEntry

FUNCTION ppprofilerExitEntry
  SAVE
  pushq %rax
  pushq %rax
  call ppprofilerExit
  popq %rax
  popq %rax
  RESTORE ppprofilerExitEntry

FUNCTION ppprofilerNotifyEntry
  SAVE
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

FUNCTION ppprofilerTraceEnterEntry
  .cfi_startproc
  endbr64
  PUSH %rcx, %rdx, %rsi, %rdi, %r8, %r9, %r10
  movq %r10, %rdi
  call ppprofilerTryTraceEnter
  POP %r10, %r9, %r8, %rdi, %rsi, %rdx, %rcx
  testq %rax, %rax
  jz ppprofilerEnterEntry
  movq ppprofilerLocal@gottpoff(%rip), %r10
  movq %fs:(%r10), %r10
  ret
  .cfi_endproc
  .size ppprofilerTraceEnterEntry, . - ppprofilerTraceEnterEntry

FUNCTION ppprofilerTraceExitEntry
  .cfi_startproc
  endbr64
  PUSH %rax, %rcx, %rdx, %rsi, %rdi, %r8, %r9, %r10
  movq %r10, %rdi
  call ppprofilerTryTraceExit
  testb %al, %al
  POP %r10, %r9, %r8, %rdi, %rsi, %rdx, %rcx, %rax
  jz ppprofilerExitEntry
  ret
  .cfi_endproc
  .size ppprofilerTraceExitEntry, . - ppprofilerTraceExitEntry

  .section .note.GNU-stack, "", @progbits
