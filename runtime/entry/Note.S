// The notes by which a shared library's stub finds this runtime.

#include "entry/RuntimeNote.h"

#include "arch/Assembly.h"

  .section .note.ppprofiler, "a", @note
  .hidden ppprofilerConnect
  .set .Lversion, PPPROFILER_FIRST_ABI_VERSION
  .rept PPPROFILER_ABI_VERSION
  .p2align 2
  .long 2f - 1f, 4, .Lversion
1:
  .asciz PPPROFILER_NOTE_NAME
2:
  .p2align 2
  .long ppprofilerConnect - .
  .set .Lversion, .Lversion + 1
  .endr

  .section .note.GNU-stack, "", @progbits
