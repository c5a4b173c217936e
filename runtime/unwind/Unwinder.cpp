#include "Unwinder.h"

#include "arch/Processor.h"
#include "os/Frames.h"
#include "support/Bytes.h"

namespace ppprofiler::rt::unwind {

using How = RegisterRule::How;

static constexpr int64_t WordSize = sizeof(uintptr_t);
/// A gap is believed for this many walks, as a search for it is slow. A library
/// that is loaded there meanwhile cuts those stacks.
static constexpr uint32_t WalksInGap = 16;

static constexpr uint64_t keptMask() {
  uint64_t Mask = uint64_t{1} << arch::StackPointerRegister;
  for (uint8_t Register : arch::KeptRegisters)
    Mask |= uint64_t{1} << Register;
  return Mask;
}

const Unwinder::Image &Unwinder::imageAt(uintptr_t Address) {
  bool IsGuess = Unsearched.End != 0;
  for (unsigned Tried = 0; Tried < ImageCount; ++Tried) {
    Image &Each = Images[LastImage];
    if (Each.Code.Range.contains(Address)) {
      bool IsGap = !Each.Code.Fingerprint;
      bool IsBelieved = IsGap && (IsGuess || !Each.IsFromGuess);
      if (Walk - Each.CheckedIn < (IsBelieved ? WalksInGap : 1))
        return Each;
      if (!IsGap && os::isStillLoaded(Each.Code)) {
        Each.CheckedIn = Walk;
        return Each;
      }
      Each.Code.Range = {0, 0};
      Each.CheckedIn = 0;
    }
    LastImage = (LastImage + 1) % ImageCount;
  }
  for (unsigned I = 0; I < ImageCount; ++I)
    if (Images[I].CheckedIn < Images[LastImage].CheckedIn)
      LastImage = I;
  return Images[LastImage] = {os::findLoadedCode(Address), ++LastSerial, Walk,
                              IsGuess};
}

void Unwinder::compact(const FrameRules &Full, CompactRule &Rule) {
  if (Full.Saved[arch::ReturnAddressRegister].Kind == How::Undefined) {
    Rule.Kind = CompactRule::Form::Outermost;
    return;
  }
  Rule.FrameRegister = Full.Register;
  Rule.FrameOffset = Full.Offset;
  if (Full.Expression || Rule.FrameRegister != Full.Register ||
      Rule.FrameOffset != Full.Offset ||
      Full.Saved[arch::StackPointerRegister].Kind != How::Unchanged)
    return;
  for (unsigned I = 0; I < KeptCount; ++I) {
    const RegisterRule &Saved = Full.Saved[arch::KeptRegisters[I]];
    Rule.SavedAt[I] = Saved.Operand / WordSize;
    if (Saved.Kind != (Rule.SavedAt[I] ? How::SavedAtOffset : How::Unchanged) ||
        Rule.SavedAt[I] * WordSize != Saved.Operand)
      return;
  }
  Rule.Kind = CompactRule::Form::Simple;
}

Unwinder::CompactRule &Unwinder::ruleAt(uintptr_t Address) {
  const Image &Home = imageAt(Address);
  unsigned RuleBits = LeastRuleBits + Doublings;
  CompactRule &Rule = Rules[Address * 0x9e3779b97f4a7c15 >> (64 - RuleBits)];
  if (Rule.Address == Address && Rule.ImageSerial == Home.Serial)
    return Rule;
  if (RuleBits < MostRuleBits && ++MissedRules >= (1U << RuleBits) / 2)
    ++Doublings;
  Rule.Address = Address;
  Rule.ImageSerial = Home.Serial;
  Rule.Kind = CompactRule::Form::Missing;
  Rule.Ending = CompactRule::Call::Unasked;
  Memory.trust(Home.Code.Permanent);
  FrameDescription Description;
  if (!findDescription(&Memory, Home.Code.FrameIndex, Address, Description))
    return Rule;
  Rule.OffsetInFunction = Address - Description.Code.Start;
  Rule.Kind = CompactRule::Form::Complex;
  const FrameRules *Full = Interpreter.rulesAt(Memory, Description, Address);
  if (Full && !Description.IsSignalFrame)
    compact(*Full, Rule);
  return Rule;
}

bool Unwinder::stepByRule(const CompactRule &Rule, uintptr_t &FrameAddress) {
  if (!Registers.has(Rule.FrameRegister))
    return false;
  FrameAddress = Registers.Values[Rule.FrameRegister] + Rule.FrameOffset;
  Registers.Known &= keptMask();
  for (unsigned I = 0; I < KeptCount; ++I) {
    uintptr_t Value = 0;
    if (!Rule.SavedAt[I])
      continue;
    if (!Memory.read(Value, FrameAddress + Rule.SavedAt[I] * WordSize))
      return false;
    Registers.set(arch::KeptRegisters[I], Value);
  }
  Registers.set(arch::StackPointerRegister, FrameAddress);
  static_assert(arch::KeptRegisters[0] == arch::ReturnAddressRegister);
  ReturnSlot = Rule.SavedAt[0] ? FrameAddress + Rule.SavedAt[0] * WordSize : 0;
  IsInterrupted = false;
  return true;
}

/// Sets Slot only if Value is read from memory.
bool Unwinder::recover(const RegisterRule &Rule, uintptr_t FrameAddress,
                       uintptr_t &Value, uintptr_t &Slot) {
  Value = FrameAddress;
  switch (Rule.Kind) {
  case How::SavedAtOffset:
    return Memory.read(Value, Slot = FrameAddress + Rule.Operand);
  case How::IsOffset:
    Value += Rule.Operand;
    return true;
  case How::InRegister:
    if (Registers.has(Rule.Operand))
      Value = Registers.Values[Rule.Operand];
    return Registers.has(Rule.Operand);
  case How::SavedAtExpression:
    return evaluate(Memory, Rule.Operand, Registers, Value) &&
           Memory.read(Value, Slot = Value);
  case How::IsExpression:
    return evaluate(Memory, Rule.Operand, Registers, Value);
  default:
    return false;
  }
}

bool Unwinder::stepByTables(uintptr_t Address, uintptr_t &FrameAddress) {
  const os::LoadedCode &Code = imageAt(Address).Code;
  Memory.trust(Code.Permanent);
  FrameDescription Description;
  const FrameRules *Full =
      findDescription(&Memory, Code.FrameIndex, Address, Description)
          ? Interpreter.rulesAt(Memory, Description, Address)
          : nullptr;
  if (!Full || (Full->Expression ? !evaluate(Memory, Full->Expression,
                                             Registers, FrameAddress)
                                 : !Registers.has(Full->Register)))
    return false;
  if (!Full->Expression)
    FrameAddress = Registers.Values[Full->Register] + Full->Offset;

  KnownRegisters Caller;
  copyBytes(&Caller, &Registers, sizeof(Caller));
  Caller.Known &= keptMask();
  Caller.set(arch::StackPointerRegister, FrameAddress);
  for (unsigned I = 0; I < arch::RegisterCount; ++I) {
    uintptr_t Value = 0;
    uintptr_t Slot = 0;
    if (recover(Full->Saved[I], FrameAddress, Value, Slot))
      Caller.set(I, Value);
    else if (Full->Saved[I].Kind != How::Unchanged)
      Caller.Known &= ~(uint64_t{1} << I);
    if (I == arch::ReturnAddressRegister)
      ReturnSlot = Description.IsSignalFrame ? 0 : Slot;
  }
  copyBytes(&Registers, &Caller, sizeof(Caller));
  IsInterrupted = Description.IsSignalFrame;
  return true;
}

bool Unwinder::stepWithoutTables(uintptr_t &FrameAddress) {
  if (!IsInterrupted) {
    // A return to a function's first byte follows no call: makecontext has put
    // it at the end of a new stack.
    const CompactRule &Next = ruleAt(ProgramCounter);
    if (Next.Kind != CompactRule::Form::Missing && !Next.OffsetInFunction)
      State = Progress::Finished;
    return false;
  }
  uint8_t Code[arch::LongestJumpStub];
  if (!Memory.read(Code, ProgramCounter) || !arch::isJumpStub(Code))
    return false;
  CompactRule AtCall = {};
  AtCall.FrameRegister = arch::StackPointerRegister;
  AtCall.FrameOffset = arch::PushedByCall;
  for (unsigned I = 0; I < KeptCount; ++I)
    if (arch::KeptRegisters[I] == arch::ReturnAddressRegister)
      AtCall.SavedAt[I] = -AtCall.FrameOffset / WordSize;
  return stepByRule(AtCall, FrameAddress);
}

void Unwinder::resumeAt(const arch::Registers &Interrupted) {
  State = Progress::Walking;
  IsInterrupted = true;
  ProgramCounter = Interrupted.ProgramCounter;
  ReturnSlot = 0;
  copyBytes(Registers.Values, Interrupted.Values, sizeof(Registers.Values));
  Registers.Known = ~uint64_t{0};
}

bool Unwinder::stepOutOfSignal(uintptr_t &FrameAddress) {
  arch::Registers Interrupted;
  if (!os::readSignalFrame(ProgramCounter,
                           Registers.Values[arch::StackPointerRegister],
                           Interrupted) ||
      ++FrameCount >= MaxFrames)
    return false;
  FrameAddress = Interrupted.stackPointer();
  resumeAt(Interrupted);
  return true;
}

void Unwinder::begin(const arch::Registers &Innermost) {
  ++Walk;
  Memory.clear();
  os::AddressRange Own = Stack.above(Innermost.stackPointer());
  Memory.trustIfReadable(Own);
  OwnStackEnd = Own.End;
  FrameCount = 0;
  Unsearched = {0, 0};
  resumeAt(Innermost);
}

bool Unwinder::next(Frame &Found) {
  using Form = CompactRule::Form;
  if (State != Progress::Walking)
    return false;
  State = Progress::Cut;
  // A call may be its function's last instruction.
  uintptr_t Address = ProgramCounter - !IsInterrupted;
  uintptr_t Before = Registers.Values[arch::StackPointerRegister];
  const CompactRule &Rule = ruleAt(Address);
  Form Kind = Rule.Kind;
  Found = {Address, Kind == Form::Missing ? 0 : Address - Rule.OffsetInFunction,
           0, ReturnSlot};
  for (uint8_t Register : arch::KeptRegisters)
    Given.Values[Register] = Registers.Values[Register];
  Given.Values[arch::StackPointerRegister] = Before;
  Given.Known = Registers.Known & keptMask();
  if (Kind == Form::Outermost) {
    State = Progress::Finished;
    return true;
  }
  if (Kind != Form::Simple && stepOutOfSignal(Found.FrameAddress))
    return true;
  bool HasStepped = Kind == Form::Simple ? stepByRule(Rule, Found.FrameAddress)
                    : Kind == Form::Complex
                        ? stepByTables(Address, Found.FrameAddress)
                        : stepWithoutTables(Found.FrameAddress);
  if (!HasStepped || !Registers.has(arch::ReturnAddressRegister))
    return Kind != Form::Missing;

  uintptr_t Caller =
      arch::withoutSignature(Registers.Values[arch::ReturnAddressRegister]);
  bool IsStuck = Caller == ProgramCounter && Found.FrameAddress == Before;
  ProgramCounter = Caller;
  // Fiber libraries end their stacks with a null return address.
  if (!Caller && !IsInterrupted)
    State = Progress::Finished;
  else if (!IsStuck && ++FrameCount < MaxFrames)
    State = Progress::Walking;
  return true;
}

uintptr_t Unwinder::functionAt(uintptr_t Address) {
  ++Walk;
  Memory.clear();
  State = Progress::Cut;
  Unsearched = {0, 0};
  const CompactRule &Rule = ruleAt(Address);
  return Rule.Kind == CompactRule::Form::Missing
             ? 0
             : Address - Rule.OffsetInFunction;
}

} // namespace ppprofiler::rt::unwind
