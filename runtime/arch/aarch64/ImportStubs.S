// arch/ImportStubs.h for AArch64. A linker's stub may use x16 and x17 too, so no
// caller keeps anything there.

#include "arch/Assembly.h"
#include "arch/ImportStubs.h"

.macro STUBS count, register, next
  .rept \count
  bti c
  adrp \register, PPProfilerBindings + .LOffset
  add \register, \register, :lo12:PPProfilerBindings + .LOffset
  b \next
  .set .LOffset, .LOffset + PPPROFILER_BINDING_SIZE
  .endr
.endm

  .text
  .p2align 4
  .globl PPProfilerStubs
  .hidden PPProfilerStubs
  .type PPProfilerStubs, @function
PPProfilerStubs:
  .cfi_startproc
  .set .LOffset, 0
  STUBS PPPROFILER_JUMPING_STUBS, x3, .LJump
  STUBS PPPROFILER_BRACKETING_STUBS, x16, ppprofilerBracket
.LJump:
  ldr x17, [x3]
  br x17
  .cfi_endproc
  .size PPProfilerStubs, . - PPProfilerStubs

// The frame holds a frame record, and then an OpenCall.
#define FRAME 112
#define CALL 16
#define RESULT (CALL + 56)
#define CALLED (CALL + 64)
#define TARGET 8

.macro FOR_EACH_PAIR action
  \action x0, x1, [sp, #CALL]
  \action x2, x3, [sp, #CALL + 16]
  \action x4, x5, [sp, #CALL + 32]
  \action x6, x7, [sp, #CALL + 48]
.endm

.macro LEAVE
  ldp x29, x30, [sp], #FRAME
  .cfi_def_cfa_offset 0
  .cfi_restore x29
  .cfi_restore x30
  autiasp
  .cfi_negate_ra_state
.endm

  .type ppprofilerBracket, @function
ppprofilerBracket:
  .cfi_startproc
  paciasp
  .cfi_negate_ra_state
  stp x29, x30, [sp, #-FRAME]!
  .cfi_def_cfa_offset FRAME
  .cfi_offset x29, -FRAME
  .cfi_offset x30, -FRAME + 8
  mov x29, sp
  FOR_EACH_PAIR stp
  str x16, [sp, #CALLED]
  add x0, sp, #CALL
  bl ppprofilerBeginCall
  cmp w0, #0
  FOR_EACH_PAIR ldp
  ldr x17, [sp, #CALLED]
  ldr x17, [x17, #TARGET]
  b.eq 1f
  blr x17
  str x0, [sp, #RESULT]
  add x0, sp, #CALL
  bl ppprofilerEndCall
  ldr x0, [sp, #RESULT]
  .cfi_remember_state
  LEAVE
  ret
1:
  .cfi_restore_state
  LEAVE
  br x17
  .cfi_endproc
  .size ppprofilerBracket, . - ppprofilerBracket

// The frame holds a frame record, x0 to x15, x18 and the KeptCall's address.
#define KEPT_FRAME 160

.macro FOR_EACH_KEPT_PAIR action
  \action x2, x3, [sp, #32]
  \action x4, x5, [sp, #48]
  \action x6, x7, [sp, #64]
  \action x8, x9, [sp, #80]
  \action x10, x11, [sp, #96]
  \action x12, x13, [sp, #112]
  \action x14, x15, [sp, #128]
  \action x18, x16, [sp, #144]
.endm

  .p2align 4
  .globl PPProfilerKeepers
  .hidden PPProfilerKeepers
  .type PPProfilerKeepers, @function
PPProfilerKeepers:
  .cfi_startproc
  .set .LOffset, 0
  .rept PPPROFILER_KEEPERS
  bti c
  adrp x16, PPProfilerKeptCalls + .LOffset
  add x16, x16, :lo12:PPProfilerKeptCalls + .LOffset
  b .LKeep
  .set .LOffset, .LOffset + 16
  .endr
.LKeep:
  paciasp
  .cfi_negate_ra_state
  stp x29, x30, [sp, #-KEPT_FRAME]!
  .cfi_def_cfa_offset KEPT_FRAME
  .cfi_offset x29, -KEPT_FRAME
  .cfi_offset x30, -KEPT_FRAME + 8
  mov x29, sp
  stp x0, x1, [sp, #16]
  FOR_EACH_KEPT_PAIR stp
  ldr x17, [x16]
  blr x17
  FOR_EACH_KEPT_PAIR ldp
  ldp x17, x1, [sp, #16]
  ldr x16, [x16, #8]
  cmp x16, #0
  csel x0, x17, x0, eq
  ldp x29, x30, [sp], #KEPT_FRAME
  .cfi_def_cfa_offset 0
  .cfi_restore x29
  .cfi_restore x30
  autiasp
  .cfi_negate_ra_state
  ret
  .cfi_endproc
  .size PPProfilerKeepers, . - PPProfilerKeepers

  .section .note.GNU-stack, "", @progbits
