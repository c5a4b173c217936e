// Goes into every executable and shared library: its abi::Module, and the first
// of its constructors and the last of its destructors.

#include "arch/Assembly.h"

  .weak __ppp_enter, __ppp_exit
  .section .data.__ppp1_module, "awG", @progbits, __ppp1_module, comdat
  .p2align 6
  .weak __ppp1_module
  .hidden __ppp1_module
  .type __ppp1_module, @object
  .size __ppp1_module, 64
__ppp1_module:
  .quad __ppp_enter, 0, 0, 0, 0, __ppp_enter, __ppp_exit, 0

  // This is the first object to have either section, and linkers keep those in the
// order of their first use, or of their names. GNU ld would export a library's
// __start_ and __stop_ symbols.
  .globl PPProfilerFirstUnit, PPProfilerEndOfUnits
  .hidden PPProfilerFirstUnit, PPProfilerEndOfUnits
  .section ppp2_units, "aw", @progbits
  .p2align 3
  .quad 0
PPProfilerFirstUnit:
  .section ppp2_units_end, "aw", @progbits
  .p2align 3
PPProfilerEndOfUnits:
  .quad 0

  .hidden ppprofilerAttach, ppprofilerDetach
  .section .init_array.00000, "aw", @init_array
  .p2align 3
  .quad ppprofilerAttach

  .section .fini_array.00000, "aw", @fini_array
  .p2align 3
  .quad ppprofilerDetach

  .section .note.GNU-stack, "", @progbits
