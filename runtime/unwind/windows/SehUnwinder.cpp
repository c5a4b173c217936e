#include "SehUnwinder.h"

#include "os/windows/PeImage.h"
#include "os/windows/x86_64/Context.h"

namespace ppprofiler::rt::unwind {
namespace {

/// It is followed by its codes, the prologue's last step first.
struct UnwindInfo {
  uint8_t Version : 3;
  uint8_t Flags : 5;
  uint8_t PrologueSize;
  uint8_t CodeCount;
  uint8_t FrameRegister : 4;
  /// In units of 16 bytes.
  uint8_t FrameOffset : 4;
};

struct UnwindCode {
  /// Where its instruction ends.
  uint8_t Offset;
  uint8_t Operation : 4;
  uint8_t Operand : 4;
};

enum UnwindOperation {
  Push = 0,
  AllocateLarge = 1,
  AllocateSmall = 2,
  SetFrame = 3,
  Save = 4,
  SaveFar = 5,
  DescribeEpilogue = 6,
  SaveVector = 8,
  SaveVectorFar = 9,
  MachineFrame = 10,
};

} // namespace

/// A longer chain of tables is taken for a cycle.
static constexpr unsigned MostChained = 32;
static constexpr uintptr_t WordSize = sizeof(uintptr_t);

/// How many of the following codes are its number.
static unsigned extraCodes(UnwindCode Code) {
  switch (Code.Operation) {
  case AllocateLarge:
    return Code.Operand ? 2 : 1;
  case Save:
  case SaveVector:
    return 1;
  case SaveFar:
  case SaveVectorFar:
    return 2;
  default:
    return 0;
  }
}

uintptr_t &SehUnwinder::value(unsigned Register) {
  return Now.Values[os::DwarfNumbers[Register]];
}

uintptr_t &SehUnwinder::stackPointer() {
  return Now.Values[arch::StackPointerRegister];
}

bool SehUnwinder::restore(unsigned Register, uintptr_t Slot) {
  Known |= uint64_t{1} << os::DwarfNumbers[Register];
  return Memory.read(value(Register), Slot);
}

bool SehUnwinder::pop(unsigned Register) {
  stackPointer() += WordSize;
  return restore(Register, stackPointer() - WordSize);
}

bool SehUnwinder::popReturnAddress() {
  ReturnSlot = stackPointer();
  stackPointer() += WordSize;
  return Memory.read(Now.ProgramCounter, ReturnSlot);
}

uintptr_t SehUnwinder::imageAt(uintptr_t Address) {
  constexpr unsigned Room = sizeof(Images) / sizeof(*Images);
  for (unsigned I = 0; I < min(ImageCount, Room); ++I)
    if (Images[I].contains(Address))
      return Images[I].Start;
  os::PeImage Image = os::imageAround(Address);
  if (Image.Base)
    Images[ImageCount++ % Room] = {Image.Base, Image.Base + Image.size()};
  return Image.Base;
}

// The tables do not describe an epilogue. After its first instruction, which
// frees the frame, it has only pops, and a return or a jump out of the
// function.
bool SehUnwinder::finishEpilogue(os::AddressRange Function, bool &IsInside) {
  TableReader Code(Memory, Now.ProgramCounter);
  uint8_t Popped[16];
  unsigned Count = 0;
  uint8_t Prefix = 0;
  uint8_t Opcode = 0;
  for (;; ++Count) {
    Opcode = Code.fixed<uint8_t>();
    Prefix = (Opcode & 0xf0) == 0x40 || Opcode == 0xf3 ? Opcode : 0;
    if (Prefix)
      Opcode = Code.fixed<uint8_t>();
    if ((Opcode & 0xf8) != 0x58 || Count == sizeof(Popped))
      break;
    Popped[Count] = (Opcode & 7) | (Prefix & 1) << 3;
  }
  if (Opcode == 0xe9 || Opcode == 0xeb) {
    int32_t Distance =
        Opcode == 0xe9 ? Code.fixed<int32_t>() : Code.fixed<int8_t>();
    uintptr_t Target = Code.Position + Distance;
    IsInside = Target == Function.Start || !Function.contains(Target);
  } else if (Opcode == 0xff) {
    // The jump of a switch has no REX.W, and is not through a fixed pointer.
    auto Operand = Code.fixed<uint8_t>();
    IsInside = Operand == 0x25 ||
               ((Operand & 0x38) == 0x20 && (Prefix & 0xf8) == 0x48);
  } else {
    IsInside = Opcode == 0xc3;
  }
  for (unsigned I = 0; IsInside && I < Count; ++I)
    if (!pop(Popped[I]))
      return false;
  return !Code.Failed && (!IsInside || popReturnAddress());
}

/// Done is how far the function has got. Chained is the address of the entry
/// whose prologue came before this one; if that is zero, the frame is left.
bool SehUnwinder::undoPrologue(uintptr_t Table, uintptr_t Done,
                               uintptr_t &Chained) {
  UnwindInfo Info;
  if (!Memory.read(Info, Table))
    return false;
  // Saved registers are found from the frame's fixed part, and those that are
  // saved before there is a frame pointer from the stack pointer.
  uintptr_t Fixed = stackPointer();
  uintptr_t Framed = value(Info.FrameRegister) - Info.FrameOffset * 16;
  if (Info.FrameRegister && Done >= Info.PrologueSize)
    Fixed = Framed;
  uintptr_t First = Table + sizeof(Info);
  for (unsigned I = 0; I < Info.CodeCount; ++I) {
    UnwindCode Code;
    if (!Memory.read(Code, First + I * sizeof(Code)))
      return false;
    TableReader After(Memory, First + (I + 1) * sizeof(Code));
    unsigned Extra = extraCodes(Code);
    uintptr_t Number = Extra == 2   ? After.fixed<uint32_t>()
                       : Extra == 1 ? After.fixed<uint16_t>() * 8U
                                    : 0;
    I += Extra;
    if (Code.Offset > Done)
      continue;
    bool IsUndone = !After.Failed;
    switch (Code.Operation) {
    case Push:
      IsUndone = pop(Code.Operand);
      break;
    case AllocateLarge:
      stackPointer() += Number;
      break;
    case AllocateSmall:
      stackPointer() += (Code.Operand + 1) * 8;
      break;
    case SetFrame:
      stackPointer() = Framed;
      break;
    case Save:
    case SaveFar:
      IsUndone &= restore(Code.Operand, Fixed + Number);
      break;
    case DescribeEpilogue:
    case SaveVector:
    case SaveVectorFar:
      break;
    case MachineFrame: {
      // Perhaps an error code, and then rip, cs, the flags and rsp.
      uintptr_t Pushed = stackPointer() + Code.Operand * 8;
      Chained = ReturnSlot = 0;
      IsInterrupted = true;
      return Memory.read(Now.ProgramCounter, Pushed) &&
             Memory.read(stackPointer(), Pushed + 24);
    }
    default:
      return false;
    }
    if (!IsUndone)
      return false;
  }
  Chained = Info.Flags & UNW_FLAG_CHAININFO
                ? First + alignUp(Info.CodeCount, 2) * sizeof(UnwindCode)
                : 0;
  return Chained || popReturnAddress();
}

void SehUnwinder::begin(const arch::Registers &Innermost) {
  Memory.clear();
  copyBytes(&Now, &Innermost, sizeof(Now));
  State = Progress::Walking;
  IsInterrupted = true;
  ImageCount = 0;
  Known = ~uint64_t{0};
  ReturnSlot = 0;
  Unsearched = {0, 0};
}

bool SehUnwinder::next(Frame &Found) {
  if (State != Progress::Walking)
    return false;
  State = Progress::Cut;
  bool WasInterrupted = IsInterrupted;
  IsInterrupted = false;
  // A call may be its function's last instruction.
  uintptr_t Address = Now.ProgramCounter - !WasInterrupted;
  uintptr_t Before = stackPointer();
  Given.Known = 0;
  for (uint8_t Register : arch::KeptRegisters)
    Given.set(Register, Now.Values[Register]);
  Given.set(arch::StackPointerRegister, Before);
  Given.Values[arch::ReturnAddressRegister] = Now.ProgramCounter;
  Given.Known &= Known;
  uintptr_t Base = imageAt(Address);
  const RUNTIME_FUNCTION *Listed =
      Base ? os::PeImage{Base}.functionAround(Address) : nullptr;
  // Only a leaf has no entry, and it is no caller.
  if (!Listed && (!Base || !WasInterrupted))
    return false;
  Found = {Address, Listed ? Base + Listed->BeginAddress : 0, 0, ReturnSlot};

  bool IsLeft = !Listed;
  if (!Listed ? !popReturnAddress()
              : WasInterrupted &&
                    !finishEpilogue({Found.Function, Base + Listed->EndAddress},
                                    IsLeft))
    return true;
  uintptr_t Entry = IsLeft ? 0 : addressOf(Listed);
  for (unsigned Links = 0; Entry; ++Links) {
    RUNTIME_FUNCTION Part;
    if (Links == MostChained || !Memory.read(Part, Entry))
      return true;
    Found.Function = Base + Part.BeginAddress;
    uintptr_t Done = Links ? UINTPTR_MAX : Now.ProgramCounter - Found.Function;
    if (!undoPrologue(Base + Part.UnwindData, Done, Entry))
      return true;
  }
  Found.FrameAddress = stackPointer();
  // A thread's and a fiber's stack end with a null return address.
  if (!Now.ProgramCounter)
    State = Progress::Finished;
  else if (stackPointer() > Before)
    State = Progress::Walking;
  return true;
}

bool SehUnwinder::isReturnAddress(uintptr_t Word) {
  // Windows maps nothing outside these, so the system need not be asked.
  constexpr os::AddressRange Mappable = {1 << 16, uintptr_t{1} << 47};
  uintptr_t Base = Mappable.contains(Word) ? imageAt(Word - 1) : 0;
  uint8_t Code[arch::LongestCall];
  return Base && os::PeImage{Base}.functionAround(Word - 1) &&
         Memory.read(Code, Word - sizeof(Code)) && arch::endsWithCall(Code);
}

bool SehUnwinder::resumeAfterCut() {
  if (!Unsearched.End) {
    if (State != Progress::Cut)
      return false;
    uintptr_t Start =
        alignUp(Given.Values[arch::StackPointerRegister], WordSize);
    Unsearched = {Start, Start + LongestSearch};
    FramePointerAtCut = Given.Values[arch::FramePointerRegister];
  }
  State = Progress::Cut;
  uintptr_t Word = 0;
  while (Unsearched.Start < Unsearched.End &&
         Memory.read(Word, Unsearched.Start)) {
    uintptr_t Slot = Unsearched.Start;
    Unsearched.Start += WordSize;
    if (Word - Slot < LongestSearch || !isReturnAddress(Word))
      continue;
    Now.ProgramCounter = Word;
    ReturnSlot = Slot;
    stackPointer() = Slot + WordSize;
    Known = uint64_t{1} << arch::StackPointerRegister;
    // Code that uses the frame pointer mostly pushes it first.
    bool IsPushed = Memory.read(Word, Slot - WordSize) && Word > Slot &&
                    Word - Slot < LongestSearch;
    Now.Values[arch::FramePointerRegister] =
        IsPushed ? Word : FramePointerAtCut;
    IsInterrupted = false;
    State = Progress::Walking;
    return true;
  }
  return false;
}

} // namespace ppprofiler::rt::unwind
