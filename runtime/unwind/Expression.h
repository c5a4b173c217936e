// Evaluates the DWARF expressions that call frame information uses: for signal
// frames, linkers' stubs, realigned stacks, scalable vectors and hand-written
// code.

#ifndef PPPROFILER_UNWIND_EXPRESSION_H
#define PPPROFILER_UNWIND_EXPRESSION_H

#include "CallFrameInfo.h"

namespace ppprofiler::rt::unwind {

/// A frame's registers. Above the innermost frame, only some can be recovered.
struct KnownRegisters {
  uintptr_t Values[arch::RegisterCount];
  /// A bit for each.
  uint64_t Known;

  bool has(uint64_t Register) const {
    return Register < arch::RegisterCount && (Known >> Register & 1);
  }
  void set(unsigned Register, uintptr_t Value) {
    Values[Register] = Value;
    Known |= uint64_t{1} << Register;
  }
};

/// Value is first put on the expression's stack, and then takes the result.
/// Expressions that branch are refused, so that the work is bounded.
bool evaluate(PageCache &Memory, uintptr_t Expression,
              const KnownRegisters &Frame, uintptr_t &Value);

} // namespace ppprofiler::rt::unwind

#endif
