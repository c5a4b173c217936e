// arch/ProbeEntries.h for the calling convention of Windows. It is assembly in
// C++, since COFF has no partial link to join it to the rest.
//
// LLVM's preserve_most leaves the callee only rax, r11 and xmm0 to xmm5. The
// event comes in r10, and the other arguments in rcx, rdx and r8.

asm(R"(
  .set LastError, 0x68

  # Above the 32 bytes that a callee may use.
  .set FifthArgument, 32
  .set SavedError, 40
  .set Saved, 48

.macro ENTRY name, attempt
  .text
  .p2align 4
  .def \name; .scl 3; .type 32; .endef
\name:
  .seh_proc \name
  .irp register, %r9, %r10, %r8, %rdx, %rcx
  pushq \register
  .seh_pushreg \register
  .endr
  subq $Saved, %rsp
  .seh_stackalloc Saved
  .seh_endprologue
  .ifnb \attempt
  movq %r10, %r8
  call \attempt
  testq %rax, %rax
  jnz 1f
  .endif
  movl %gs:LastError, %eax
  movl %eax, SavedError(%rsp)
  movq Saved(%rsp), %rcx
  movq Saved + 8(%rsp), %rdx
  movq Saved + 16(%rsp), %r8
  movq Saved + 24(%rsp), %r9
  movq %rbp, FifthArgument(%rsp)
  call ppprofilerHandle
  movl SavedError(%rsp), %ecx
  movl %ecx, %gs:LastError
1:
  addq $Saved, %rsp
  .irp register, %rcx, %rdx, %r8, %r10, %r9
  popq \register
  .endr
  ret
  .seh_endproc
.endm

  ENTRY ppprofilerHandlerEntry
  ENTRY ppprofilerTreeEntry, ppprofilerTryTree
  ENTRY ppprofilerTraceEntry, ppprofilerTryTrace
)");
