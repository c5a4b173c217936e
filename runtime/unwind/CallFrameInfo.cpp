#include "CallFrameInfo.h"

#include "support/Bytes.h"

namespace ppprofiler::rt::unwind {
namespace {

/// The DW_CFA operations. The last three hold an operand in their low six bits.
enum Operation : uint8_t {
  Nop = 0x00,
  SetLocation = 0x01,
  Advance1 = 0x02,
  Advance2 = 0x03,
  Advance4 = 0x04,
  OffsetExtended = 0x05,
  RestoreExtended = 0x06,
  Undefine = 0x07,
  SameValue = 0x08,
  CopyRegister = 0x09,
  RememberState = 0x0a,
  RestoreState = 0x0b,
  DefineFrame = 0x0c,
  DefineFrameRegister = 0x0d,
  DefineFrameOffset = 0x0e,
  DefineFrameExpression = 0x0f,
  AtExpression = 0x10,
  OffsetExtendedSigned = 0x11,
  DefineFrameSigned = 0x12,
  DefineFrameOffsetSigned = 0x13,
  ValueOffset = 0x14,
  ValueOffsetSigned = 0x15,
  ValueExpression = 0x16,
  ToggleSigning = 0x2d,
  ArgumentsSize = 0x2e,
  Advance = 0x40,
  AtOffset = 0x80,
  Restore = 0xc0,
};

} // namespace

using How = RegisterRule::How;

/// Rules for other registers, such as the vector ones, do not matter here.
void RuleInterpreter::set(uint64_t Register, How Kind, int64_t Operand) {
  if (Register < arch::RegisterCount)
    Current.Saved[Register] = {Kind, Operand};
}

void RuleInterpreter::restore(uint64_t Register) {
  if (Register < arch::RegisterCount)
    Current.Saved[Register] = Initial.Saved[Register];
}

/// Gives the expression's address.
static uintptr_t skipExpression(TableReader &Next) {
  uintptr_t Start = Next.Position;
  uint64_t Size = Next.unsignedLeb();
  Next.Failed = Next.Failed || Size > os::LongestFrameEntry;
  Next.Position += Size;
  return Start;
}

bool RuleInterpreter::changeRule(uint8_t Operation, TableReader &Next,
                                 int64_t DataAlignment) {
  auto Scaled = [&](bool IsSigned) -> int64_t {
    uint64_t Factor = IsSigned ? Next.signedLeb() : Next.unsignedLeb();
    return Factor * DataAlignment;
  };
  if (Operation >= Restore) {
    restore(Operation - Restore);
    return true;
  }
  if (Operation >= AtOffset) {
    set(Operation - AtOffset, How::SavedAtOffset, Scaled(false));
    return true;
  }
  switch (Operation) {
  case Nop:
  // Every return address is stripped, signed or not.
  case ToggleSigning:
    return true;
  case RememberState:
    if (RememberedCount == MaxRemembered)
      return false;
    copyBytes(&Remembered[RememberedCount++], &Current, sizeof(Current));
    return true;
  case RestoreState:
    if (RememberedCount == 0)
      return false;
    copyBytes(&Current, &Remembered[--RememberedCount], sizeof(Current));
    return true;
  case DefineFrameOffset:
    Current.Offset = Next.unsignedLeb();
    return true;
  case DefineFrameOffsetSigned:
    Current.Offset = Scaled(true);
    return true;
  case DefineFrameExpression:
    Current.Expression = skipExpression(Next);
    return true;
  default:
    break;
  }

  uint64_t Register = Next.unsignedLeb();
  switch (Operation) {
  case ArgumentsSize:
    return true;
  case DefineFrame:
  case DefineFrameSigned:
    Current.Offset =
        Operation == DefineFrame ? Next.unsignedLeb() : Scaled(true);
    [[fallthrough]];
  case DefineFrameRegister:
    Current.Register = Register;
    Current.Expression = 0;
    return true;
  case OffsetExtended:
  case OffsetExtendedSigned:
    set(Register, How::SavedAtOffset, Scaled(Operation != OffsetExtended));
    return true;
  case ValueOffset:
  case ValueOffsetSigned:
    set(Register, How::IsOffset, Scaled(Operation != ValueOffset));
    return true;
  case RestoreExtended:
    restore(Register);
    return true;
  case Undefine:
    set(Register, How::Undefined, 0);
    return true;
  case SameValue:
    set(Register, How::Unchanged, 0);
    return true;
  case CopyRegister:
    set(Register, How::InRegister, Next.unsignedLeb());
    return true;
  case AtExpression:
    set(Register, How::SavedAtExpression, skipExpression(Next));
    return true;
  case ValueExpression:
    set(Register, How::IsExpression, skipExpression(Next));
    return true;
  default:
    return false;
  }
}

bool RuleInterpreter::run(PageCache &Memory, const FrameDescription &Frame,
                          os::AddressRange Instructions, uintptr_t Address) {
  TableReader Next(Memory, Instructions.Start);
  uintptr_t Location = Frame.Code.Start;
  while (Next.Position < Instructions.End && Location <= Address &&
         !Next.Failed) {
    auto Operation = Next.fixed<uint8_t>();
    if (Operation >= Advance && Operation < AtOffset)
      Location += (Operation - Advance) * Frame.CodeAlignment;
    else if (Operation == Advance1)
      Location += Next.fixed<uint8_t>() * Frame.CodeAlignment;
    else if (Operation == Advance2)
      Location += Next.fixed<uint16_t>() * Frame.CodeAlignment;
    else if (Operation == Advance4)
      Location += Next.fixed<uint32_t>() * Frame.CodeAlignment;
    else if (Operation == SetLocation)
      Location = Next.pointer(Frame.PointerEncoding);
    else if (!changeRule(Operation, Next, Frame.DataAlignment))
      return false;
  }
  return !Next.Failed;
}

const FrameRules *RuleInterpreter::rulesAt(PageCache &Memory,
                                           const FrameDescription &Frame,
                                           uintptr_t Address) {
  zeroBytes(&Current, sizeof(Current));
  zeroBytes(&Initial, sizeof(Initial));
  Current.Register = arch::RegisterCount;
  RememberedCount = 0;
  if (!run(Memory, Frame, Frame.CommonInstructions, Address))
    return nullptr;
  copyBytes(&Initial, &Current, sizeof(Current));
  return run(Memory, Frame, Frame.Instructions, Address) ? &Current : nullptr;
}

} // namespace ppprofiler::rt::unwind
