// The notes by which a shared library's stub finds this runtime.

#include "layout/RuntimeNote.h"

#include "arch/Assembly.h"

.macro NOTE type, function
  .p2align 2
  .long 2f - 1f, 4, \type
1:
  .asciz PPPROFILER_NOTE_NAME
2:
  .p2align 2
  .hidden \function
  .long \function - .
.endm

  .section .note.ppprofiler, "a", @note
  NOTE PPPROFILER_NOTE_CONNECT, ppprofilerConnect
  NOTE PPPROFILER_NOTE_CONNECT2, ppprofilerConnect2

  .section .note.GNU-stack, "", @progbits
