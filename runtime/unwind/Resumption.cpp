// The part of Unwinder that guesses: it finds the caller of code that has no
// unwind tables.

#include "Unwinder.h"

#include "arch/Processor.h"

namespace ppprofiler::rt::unwind {

static constexpr int64_t WordSize = sizeof(uintptr_t);

bool Unwinder::isReturnAddress(uintptr_t Word) {
  // Most words are small numbers or text, for which no image need be sought.
  constexpr os::AddressRange Mappable = {1 << 12, uintptr_t{1} << 48};
  if (!Mappable.contains(Word) || !imageAt(Word - 1).Code.FrameIndex)
    return false;
  CompactRule &Rule = ruleAt(Word - 1);
  if (Rule.Kind == CompactRule::Form::Missing)
    return false;
  if (Rule.Ending == CompactRule::Call::Unasked) {
    uint8_t Code[arch::LongestCall];
    Rule.Ending =
        os::readObject(Code, Word - sizeof(Code)) && arch::endsWithCall(Code)
            ? CompactRule::Call::Ends
            : CompactRule::Call::DoesNotEnd;
  }
  return Rule.Ending == CompactRule::Call::Ends;
}

/// A frame pointer leads to the previous one, which a return address follows.
/// The code without tables has either left it in its register, or saved it just
/// below Slot. Gives the nearest such value, or zero.
uintptr_t Unwinder::guessFramePointer(uintptr_t Slot) {
  constexpr unsigned MostSaved = 16;
  constexpr uintptr_t LargestFrames = 1 << 20;
  uintptr_t Best = 0;
  for (unsigned I = 0; I <= MostSaved; ++I) {
    uintptr_t Value = FramePointerAtCut;
    if (I && !Memory.read(Value, Slot - I * WordSize))
      break;
    uintptr_t Return = 0;
    if (Value > Slot && Value - Slot < LargestFrames && Value % WordSize == 0 &&
        (!Best || Value < Best) && Memory.read(Return, Value + WordSize) &&
        isReturnAddress(arch::withoutSignature(Return)))
      Best = Value;
  }
  return Best;
}

/// Slot is zero if ReturnAddress is from the link register.
void Unwinder::resumeInCaller(uintptr_t ReturnAddress, uintptr_t Slot) {
  State = Progress::Walking;
  IsInterrupted = false;
  ProgramCounter = ReturnAddress;
  ReturnSlot = Slot;
  Registers.Known = 0;
  Registers.set(arch::StackPointerRegister, Unsearched.Start);
  uintptr_t FramePointer = guessFramePointer(Unsearched.Start - WordSize);
  if (!FramePointer)
    return;
  Registers.set(arch::FramePointerRegister, FramePointer);
  // Where a call pushes nothing, the slot may be anywhere in the callee's
  // frame. The caller's tables say how far above its stack pointer it has saved
  // its own return address, which is next to where the frame pointer leads.
  const CompactRule &Rule = ruleAt(ReturnAddress - 1);
  if (!arch::PushedByCall && Rule.Kind == CompactRule::Form::Simple &&
      Rule.FrameRegister == arch::StackPointerRegister && Rule.SavedAt[0])
    Registers.set(arch::StackPointerRegister, FramePointer + WordSize -
                                                  Rule.SavedAt[0] * WordSize -
                                                  Rule.FrameOffset);
}

bool Unwinder::resumeAfterCut() {
  if (!Unsearched.End) {
    if (State != Progress::Cut)
      return false;
    uintptr_t Start =
        alignUp(Given.Values[arch::StackPointerRegister], WordSize);
    Unsearched = {Start, Start + LongestSearch};
    FramePointerAtCut = Given.has(arch::FramePointerRegister)
                            ? Given.Values[arch::FramePointerRegister]
                            : 0;
    // The search reads the program's variables, which memory tags may guard.
    Memory.clear();
    uintptr_t Link =
        arch::withoutSignature(Given.Values[arch::ReturnAddressRegister]);
    if (!arch::PushedByCall && IsInterrupted && isReturnAddress(Link)) {
      resumeInCaller(Link, 0);
      return true;
    }
  }
  State = Progress::Cut;
  uintptr_t Word = 0;
  while (Unsearched.Start < Unsearched.End &&
         Memory.read(Word, Unsearched.Start)) {
    uintptr_t Slot = Unsearched.Start;
    Unsearched.Start += WordSize;
    Word = arch::withoutSignature(Word);
    if (isReturnAddress(Word)) {
      resumeInCaller(Word, Slot);
      return true;
    }
  }
  return false;
}

} // namespace ppprofiler::rt::unwind
