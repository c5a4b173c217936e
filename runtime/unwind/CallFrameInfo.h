// Interprets .eh_frame, as DWARF 5 (section 6.4) and the Linux Standard Base
// define it. The tables are not trusted: work and memory are bounded, and what
// is not understood is a failure.

#ifndef PPPROFILER_UNWIND_CALLFRAMEINFO_H
#define PPPROFILER_UNWIND_CALLFRAMEINFO_H

#include "arch/Registers.h"
#include "os/FrameIndex.h"

namespace ppprofiler::rt::unwind {

using os::FrameDescription;
using os::PageCache;
using os::TableReader;

/// How to recover one of the caller's registers. The frame address is DWARF's
/// CFA: the caller's stack pointer before its call.
struct RegisterRule {
  enum class How : uint8_t {
    Unchanged,
    Undefined,
    /// Operand is an offset from the frame address.
    SavedAtOffset,
    IsOffset,
    /// Operand is another register's number.
    InRegister,
    /// Operand is the address of an expression, which its length precedes.
    SavedAtExpression,
    IsExpression,
  };
  How Kind;
  int64_t Operand;
};

/// The rules at one instruction.
struct FrameRules {
  /// Gives the frame address; if zero, Register plus Offset does.
  uintptr_t Expression;
  uint64_t Register;
  int64_t Offset;
  RegisterRule Saved[arch::RegisterCount];
};

/// Too large for the stack of a signal handler.
class RuleInterpreter {
public:
  /// Null on failure. The result lasts until the next call.
  const FrameRules *rulesAt(PageCache &Memory, const FrameDescription &Frame,
                            uintptr_t Address);

private:
  static constexpr unsigned MaxRemembered = 8;

  bool run(PageCache &Memory, const FrameDescription &Frame,
           os::AddressRange Instructions, uintptr_t Address);
  bool changeRule(uint8_t Operation, TableReader &Next, int64_t DataAlignment);
  void set(uint64_t Register, RegisterRule::How Kind, int64_t Operand);
  void restore(uint64_t Register);

  FrameRules Current;
  FrameRules Initial;
  FrameRules Remembered[MaxRemembered];
  unsigned RememberedCount;
};

} // namespace ppprofiler::rt::unwind

#endif
