// The runtime as a shared library, as data for the stub to load.

#include "arch/Assembly.h"

  .section .rodata.ppprofiler, "a", @progbits
  .globl PPProfilerSharedRuntime, PPProfilerSharedRuntimeSize
  .hidden PPProfilerSharedRuntime, PPProfilerSharedRuntimeSize
  .p2align 3
PPProfilerSharedRuntimeSize:
  .quad 1f - PPProfilerSharedRuntime
PPProfilerSharedRuntime:
  .incbin SHARED_RUNTIME
1:

  .section .note.GNU-stack, "", @progbits
