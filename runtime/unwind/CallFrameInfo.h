// Interprets .eh_frame, as DWARF 5 (section 6.4) and the Linux Standard Base
// define it. The tables are not trusted: work and memory are bounded, and what
// is not understood is a failure.

#ifndef PPPROFILER_UNWIND_CALLFRAMEINFO_H
#define PPPROFILER_UNWIND_CALLFRAMEINFO_H

#include "PageCache.h"
#include "arch/Registers.h"

namespace ppprofiler::rt::unwind {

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

/// An FDE, with what its CIE adds.
struct FrameDescription {
  os::AddressRange Code;
  os::AddressRange CommonInstructions;
  os::AddressRange Instructions;
  uint64_t CodeAlignment;
  int64_t DataAlignment;
  uint8_t PointerEncoding;
  /// Its caller was interrupted, and made no call.
  bool IsSignalFrame;
};

/// Searches the .eh_frame_hdr at FrameIndex.
bool findDescription(PageCache &Memory, uintptr_t FrameIndex, uintptr_t Address,
                     FrameDescription &Found);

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
