#include "Expression.h"

#include "os/Frames.h"

namespace ppprofiler::rt::unwind {
namespace {

/// The DW_OP operations.
enum Operation : uint8_t {
  Dereference = 0x06,
  Unsigned1 = 0x08,
  Signed1 = 0x09,
  Unsigned2 = 0x0a,
  Signed2 = 0x0b,
  Unsigned4 = 0x0c,
  Signed4 = 0x0d,
  UnsignedLeb = 0x10,
  SignedLeb = 0x11,
  Duplicate = 0x12,
  Drop = 0x13,
  And = 0x1a,
  Minus = 0x1c,
  Times = 0x1e,
  Or = 0x21,
  Plus = 0x22,
  PlusConstant = 0x23,
  ShiftLeft = 0x24,
  ShiftRight = 0x25,
  AtLeast = 0x2a,
  Less = 0x2d,
  FirstLiteral = 0x30,
  FirstRegisterPlus = 0x70,
  AnyRegisterPlus = 0x92,
};

class ValueStack {
public:
  void push(uintptr_t Value) {
    if (Size == Capacity)
      Failed = true;
    else
      Values[Size++] = Value;
  }
  uintptr_t pop() {
    Failed = Failed || Size == 0;
    return Failed ? 0 : Values[--Size];
  }

  bool Failed = false;

private:
  static constexpr unsigned Capacity = 8;
  uintptr_t Values[Capacity];
  unsigned Size = 0;
};

} // namespace

/// Literals and registers each have this many operations in a row.
static constexpr unsigned OperationsInRow = 32;

static bool readConstant(uint8_t Operation, TableReader &Next,
                         uintptr_t &Value) {
  if (unsigned(Operation - FirstLiteral) < OperationsInRow)
    Value = Operation - FirstLiteral;
  else if (Operation == Unsigned1)
    Value = Next.fixed<uint8_t>();
  else if (Operation == Signed1)
    Value = static_cast<intptr_t>(Next.fixed<int8_t>());
  else if (Operation == Unsigned2)
    Value = Next.fixed<uint16_t>();
  else if (Operation == Signed2)
    Value = Next.fixed<int16_t>();
  else if (Operation == Unsigned4)
    Value = Next.fixed<uint32_t>();
  else if (Operation == Signed4)
    Value = Next.fixed<int32_t>();
  else if (Operation == UnsignedLeb)
    Value = Next.unsignedLeb();
  else if (Operation == SignedLeb)
    Value = Next.signedLeb();
  else
    return false;
  return true;
}

static uintptr_t combine(uint8_t Operation, ValueStack &Stack) {
  uintptr_t Right = Stack.pop();
  uintptr_t Left = Stack.pop();
  switch (Operation) {
  case And:
    return Left & Right;
  case Minus:
    return Left - Right;
  case Times:
    return Left * Right;
  case Or:
    return Left | Right;
  case Plus:
    return Left + Right;
  case ShiftLeft:
    return Right < 64 ? Left << Right : 0;
  case ShiftRight:
    return Right < 64 ? Left >> Right : 0;
  case AtLeast:
    return static_cast<intptr_t>(Left) >= static_cast<intptr_t>(Right);
  case Less:
    return static_cast<intptr_t>(Left) < static_cast<intptr_t>(Right);
  default:
    Stack.Failed = true;
    return 0;
  }
}

bool evaluate(PageCache &Memory, uintptr_t Expression,
              const KnownRegisters &Frame, uintptr_t &Value) {
  TableReader Next(Memory, Expression);
  uintptr_t End = Next.unsignedLeb();
  End += Next.Position;
  ValueStack Stack;
  Stack.push(Value);
  while (Next.Position < End && !Next.Failed && !Stack.Failed) {
    auto Operation = Next.fixed<uint8_t>();
    unsigned Register = Operation - FirstRegisterPlus;
    if (Operation == Drop) {
      Stack.pop();
      continue;
    }
    if (Register < OperationsInRow) {
      if (!Frame.has(Register))
        return false;
      Value = Frame.Values[Register] + Next.signedLeb();
    } else if (Operation == AnyRegisterPlus) {
      uint64_t Number = Next.unsignedLeb();
      if (Frame.has(Number))
        Value = Frame.Values[Number];
      else if (!os::readThreadRegister(Number, Value))
        return false;
      Value += Next.signedLeb();
    } else if (Operation == Dereference) {
      if (!Memory.read(Value, Stack.pop()))
        return false;
    } else if (Operation == Duplicate) {
      Value = Stack.pop();
      Stack.push(Value);
    } else if (Operation == PlusConstant) {
      Value = Stack.pop() + Next.unsignedLeb();
    } else if (!readConstant(Operation, Next, Value)) {
      Value = combine(Operation, Stack);
    }
    Stack.push(Value);
  }
  Value = Stack.pop();
  return !Next.Failed && !Stack.Failed;
}

} // namespace ppprofiler::rt::unwind
