// The ways into and out of a signal handler, and into a thread, on x86-64 Linux.

#include <cet.h>
#include <sys/syscall.h>

#define DW_CFA_def_cfa_expression 0x0f
#define DW_CFA_expression 0x10
#define DW_OP_deref 0x06
#define DW_OP_breg_rsp 0x77

// The offset of uc_mcontext.gregs[Index], as a LEB128 of two bytes.
#define OFFSET(Index) ((40 + 8 * Index) & 0x7f) | 0x80, (40 + 8 * Index) >> 7

.macro SAVED dwarf, index
  .cfi_escape DW_CFA_expression, \dwarf, 3, DW_OP_breg_rsp, OFFSET(\index)
.endm

// The stack pointer is at a ucontext_t, and the unwind table says where each
// register lies in it.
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
  movl $SYS_sigaltstack, %eax
  syscall
  movq %r8, %rsp
  .cfi_def_cfa_register %rsp
  ret
  .cfi_endproc
  .size ppprofilerSigaltstackFromNowhere, . - ppprofilerSigaltstackFromNowhere

// The handler that stands in front of the program's: see SignalActions.h.
  .globl ppprofilerSignalFront
  .hidden ppprofilerSignalFront
  .type ppprofilerSignalFront, @function
ppprofilerSignalFront:
  .cfi_startproc
  endbr64
  movq %rsp, %rcx
  .irp register, %rdi, %rsi, %rdx
  pushq \register
  .cfi_adjust_cfa_offset 8
  .endr
  call ppprofilerRouteSignal
  movq %rax, %r11
  movq %rdx, %rcx
  .irp register, %rdx, %rsi, %rdi
  popq \register
  .cfi_adjust_cfa_offset -8
  .endr
  testq %r11, %r11
  jz 1f
  addq %rcx, %rsp
  addq %rcx, %rsi
  addq %rcx, %rdx
  xorl %eax, %eax
  notrack jmp *%r11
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
  movq %r8, %r10
  movq %rdx, %r9
  movq %rcx, %r8
  movl $SYS_clone, %eax
  syscall
  testq %rax, %rax
  jz 1f
  ret
1:
  .cfi_undefined %rip
  movq %r8, %rdi
  call *%r9
  xorl %edi, %edi
  movl $SYS_exit, %eax
  syscall
  .cfi_endproc
  .size ppprofilerClone, . - ppprofilerClone

  .section .note.GNU-stack, "", @progbits
