// arch/ImportStubs.h for x86-64. A linker's stub may use r10 and r11 too, so no
// caller keeps anything there.

#include "arch/Assembly.h"
#include "arch/ImportStubs.h"

  .text
  .p2align 4
  .globl PPProfilerStubs
  .hidden PPProfilerStubs
  .type PPProfilerStubs, @function
PPProfilerStubs:
  .cfi_startproc
  .set .LOffset, 0
  .rept PPPROFILER_JUMPING_STUBS
  endbr64
  leaq PPProfilerBindings + .LOffset(%rip), %rcx
  jmp *(%rcx)
  .balign PPPROFILER_STUB_SIZE
  .set .LOffset, .LOffset + PPPROFILER_BINDING_SIZE
  .endr
  .rept PPPROFILER_BRACKETING_STUBS
  endbr64
  leaq PPProfilerBindings + .LOffset(%rip), %r11
  jmp ppprofilerBracket
  .balign PPPROFILER_STUB_SIZE
  .set .LOffset, .LOffset + PPPROFILER_BINDING_SIZE
  .endr
  .cfi_endproc
  .size PPProfilerStubs, . - PPProfilerStubs

// The frame holds the seventh argument, and then an OpenCall.
#define FRAME 104
#define CALL 8
#define RESULT (CALL + 56)
#define CALLED (CALL + 64)
#define TARGET 8

// A variadic function is told in rax how many vector registers it is given.
.macro FOR_EACH_ARGUMENT action
  .set .LOffset, CALL
  .irp register, %rdi, %rsi, %rdx, %rcx, %r8, %r9, %rax
  \action \register
  .set .LOffset, .LOffset + 8
  .endr
.endm
.macro SAVE register
  movq \register, .LOffset(%rsp)
.endm
.macro LOAD register
  movq .LOffset(%rsp), \register
.endm

  .type ppprofilerBracket, @function
ppprofilerBracket:
  .cfi_startproc
  subq $FRAME, %rsp
  .cfi_adjust_cfa_offset FRAME
  FOR_EACH_ARGUMENT SAVE
  movq %r11, CALLED(%rsp)
  leaq CALL(%rsp), %rdi
  call ppprofilerBeginCall
  cmpl $1, %eax
  FOR_EACH_ARGUMENT LOAD
  movq CALLED(%rsp), %r11
  jb 2f
  // Without a seventh argument, the stack may end at the return address.
  je 1f
  movq FRAME + 8(%rsp), %r10
  movq %r10, (%rsp)
1:
  call *TARGET(%r11)
  movq %rax, RESULT(%rsp)
  leaq CALL(%rsp), %rdi
  call ppprofilerEndCall
  movq RESULT(%rsp), %rax
  addq $FRAME, %rsp
  .cfi_adjust_cfa_offset -FRAME
  ret
2:
  .cfi_adjust_cfa_offset FRAME
  addq $FRAME, %rsp
  .cfi_adjust_cfa_offset -FRAME
  jmp *TARGET(%r11)
  .cfi_endproc
  .size ppprofilerBracket, . - ppprofilerBracket

  .p2align 4
  .globl PPProfilerKeepers
  .hidden PPProfilerKeepers
  .type PPProfilerKeepers, @function
PPProfilerKeepers:
  .cfi_startproc
  .set .LOffset, 0
  .rept PPPROFILER_KEEPERS
  pushq %r11
  .cfi_adjust_cfa_offset 8
  leaq PPProfilerKeptCalls + .LOffset(%rip), %r11
  jmp .LKeep
  .cfi_adjust_cfa_offset -8
  .balign PPPROFILER_STUB_SIZE
  .set .LOffset, .LOffset + 16
  .endr
.LKeep:
  .cfi_adjust_cfa_offset 8
  // An even number of words, with the return address, keeps the alignment.
  .irp register, %r10, %r9, %r8, %rdi, %rsi, %rdx, %rcx, %rax, %r11, %r11
  pushq \register
  .cfi_adjust_cfa_offset 8
  .endr
  call *(%r11)
  .irp register, %r11, %r11, %rcx
  popq \register
  .cfi_adjust_cfa_offset -8
  .endr
  cmpq $0, 8(%r11)
  cmove %rcx, %rax
  .irp register, %rcx, %rdx, %rsi, %rdi, %r8, %r9, %r10, %r11
  popq \register
  .cfi_adjust_cfa_offset -8
  .endr
  ret
  .cfi_endproc
  .size PPProfilerKeepers, . - PPProfilerKeepers

  .section .note.GNU-stack, "", @progbits
