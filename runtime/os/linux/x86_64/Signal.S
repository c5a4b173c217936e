// The way back from a signal handler on x86-64 Linux. The stack pointer is at a
// ucontext_t, and the unwind table says where each register lies in it.

#include <cet.h>

#define DW_CFA_def_cfa_expression 0x0f
#define DW_CFA_expression 0x10
#define DW_OP_deref 0x06
#define DW_OP_breg_rsp 0x77

// The offset of uc_mcontext.gregs[Index], as a LEB128 of two bytes.
#define OFFSET(Index) ((40 + 8 * Index) & 0x7f) | 0x80, (40 + 8 * Index) >> 7

.macro SAVED dwarf, index
  .cfi_escape DW_CFA_expression, \dwarf, 3, DW_OP_breg_rsp, OFFSET(\index)
.endm

  .text
  .p2align 4
  .cfi_startproc simple
  .cfi_signal_frame
  .cfi_escape DW_CFA_def_cfa_expression, 4, DW_OP_breg_rsp, OFFSET(15), \
    DW_OP_deref
  .irp n, 8, 9, 10, 11, 12, 13, 14, 15
  SAVED \n, (\n-8)
  .endr
  SAVED 5, 8   // rdi
  SAVED 4, 9   // rsi
  SAVED 6, 10  // rbp
  SAVED 3, 11  // rbx
  SAVED 1, 12  // rdx
  SAVED 0, 13  // rax
  SAVED 2, 14  // rcx
  SAVED 7, 15  // rsp
  SAVED 16, 16 // rip
// Unwinders look up the byte before a return address.
  nop
  .globl ppprofilerSignalReturn
  .hidden ppprofilerSignalReturn
  .type ppprofilerSignalReturn, @function
ppprofilerSignalReturn:
// Those that read no tables know a signal frame by these very bytes.
  movq $15, %rax
  syscall
  .cfi_endproc
  .size ppprofilerSignalReturn, . - ppprofilerSignalReturn

// The kernel refuses to change the signal stack that the caller is on, and goes
// by the stack pointer.
  .globl ppprofilerSigaltstackFromNowhere
  .hidden ppprofilerSigaltstackFromNowhere
  .type ppprofilerSigaltstackFromNowhere, @function
ppprofilerSigaltstackFromNowhere:
  .cfi_startproc
  movq %rsp, %r8
  .cfi_def_cfa_register %r8
  xorl %esi, %esi
  xorl %esp, %esp
  movl $131, %eax
  syscall
  movq %r8, %rsp
  .cfi_def_cfa_register %rsp
  ret
  .cfi_endproc
  .size ppprofilerSigaltstackFromNowhere, . - ppprofilerSigaltstackFromNowhere

  .section .note.GNU-stack, "", @progbits
