// The note by which a shared library's stub finds this runtime.

#include "layout/RuntimeNote.h"

#include <cet.h>

  .section .note.ppprofiler, "a", @note
  .p2align 2
  .long 2f - 1f, 4, PPPROFILER_NOTE_TYPE
1:
  .asciz PPPROFILER_NOTE_NAME
2:
  .p2align 2
  .hidden ppprofilerConnect
  .long ppprofilerConnect - .

  .section .note.GNU-stack, "", @progbits
