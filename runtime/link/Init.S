// Goes into every executable and shared library: the bounds of its units, and
// the first of its constructors and the last of its destructors.

#include "arch/Assembly.h"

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
