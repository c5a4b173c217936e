#include "os/FrameIndex.h"

#include "arch/Registers.h"

namespace ppprofiler::rt::os {

/// Reads an entry's length, and gives its end.
static uintptr_t beginEntry(TableReader &Next) {
  auto Length = Next.fixed<uint32_t>();
  Next.Failed = Next.Failed || Length == 0 || Length > LongestFrameEntry;
  return Next.Position + Length;
}

static bool readCommonPart(PageCache *Memory, uintptr_t Start,
                           FrameDescription &Frame, bool &IsAugmented) {
  constexpr unsigned MaxLetters = 8;
  TableReader Next(Memory, Start);
  uintptr_t End = beginEntry(Next);
  auto Id = Next.fixed<uint32_t>();
  auto Version = Next.fixed<uint8_t>();
  if (Id != 0 || (Version != 1 && Version != 3))
    return false;
  TableReader Letters(Memory, Next.Position);
  for (unsigned Count = 0; Next.fixed<char>(); ++Count)
    if (Count == MaxLetters)
      return false;
  Frame.CodeAlignment = Next.unsignedLeb();
  Frame.DataAlignment = Next.signedLeb();
  if ((Version == 1 ? Next.fixed<uint8_t>() : Next.unsignedLeb()) !=
      arch::ReturnAddressRegister)
    return false;

  Frame.PointerEncoding = 0;
  Frame.IsSignalFrame = false;
  char Letter = Letters.fixed<char>();
  IsAugmented = Letter == 'z';
  if (Letter && !IsAugmented)
    return false;
  uint64_t AugmentationSize = IsAugmented ? Next.unsignedLeb() : 0;
  Frame.CommonInstructions = {Next.Position + AugmentationSize, End};
  while (IsAugmented && (Letter = Letters.fixed<char>())) {
    if (Letter == 'R')
      Frame.PointerEncoding = Next.fixed<uint8_t>();
    else if (Letter == 'P')
      Next.pointer(Next.fixed<uint8_t>());
    else if (Letter == 'L')
      Next.fixed<uint8_t>();
    else if (Letter == 'S')
      Frame.IsSignalFrame = true;
    // AArch64's marks of the key that signs, and of a tagged stack.
    else if (Letter != 'B' && Letter != 'G')
      return false;
  }
  return !Next.Failed && AugmentationSize <= LongestFrameEntry;
}

static bool readDescription(PageCache *Memory, uintptr_t Start,
                            FrameDescription &Frame) {
  TableReader Next(Memory, Start);
  uintptr_t End = beginEntry(Next);
  uintptr_t Common = Next.Position;
  Common -= Next.fixed<uint32_t>();
  bool IsAugmented = false;
  if (Next.Failed || !readCommonPart(Memory, Common, Frame, IsAugmented))
    return false;
  Frame.Code.Start = Next.pointer(Frame.PointerEncoding);
  Frame.Code.End =
      Frame.Code.Start + Next.pointer(Frame.PointerEncoding & 0x0f);
  uint64_t AugmentationSize = IsAugmented ? Next.unsignedLeb() : 0;
  Frame.Instructions = {Next.Position + AugmentationSize, End};
  return !Next.Failed && AugmentationSize <= LongestFrameEntry;
}

/// A linker leaves the table out of the index if it cannot parse one of its
/// inputs. The entries are then tried in turn, up to one of length zero.
static bool searchEntries(PageCache *Memory, uintptr_t First, uintptr_t Address,
                          FrameDescription &Found) {
  constexpr unsigned MostEntries = 1 << 18;
  constexpr uintptr_t LeastPageSize = 4096;
  uintptr_t Start = First;
  for (unsigned I = 0; I < MostEntries; ++I) {
    // Without the C runtime's last object, no such entry ends the section.
    uintptr_t Page = alignDown(Start + 2 * sizeof(uint32_t) - 1, LeastPageSize);
    if (!Memory && Page >= Start && !isReadable(Page))
      return false;
    TableReader Next(Memory, Start);
    uintptr_t End = beginEntry(Next);
    auto ToCommonPart = Next.fixed<uint32_t>();
    if (Next.Failed || ToCommonPart > Start + sizeof(uint32_t) - First)
      return false;
    if (!Memory && alignDown(End - 1, LeastPageSize) > Page &&
        !isReadable(alignDown(End - 1, LeastPageSize)))
      return false;
    if (ToCommonPart && readDescription(Memory, Start, Found) &&
        Found.Code.contains(Address))
      return true;
    Start = End;
  }
  return false;
}

bool findDescription(PageCache *Memory, uintptr_t FrameIndex, uintptr_t Address,
                     FrameDescription &Found) {
  constexpr uint8_t Omitted = 0xff;
  TableReader Next(Memory, FrameIndex);
  if (!FrameIndex || Next.fixed<uint8_t>() != 1)
    return false;
  auto SectionEncoding = Next.fixed<uint8_t>();
  auto CountEncoding = Next.fixed<uint8_t>();
  auto Encoding = Next.fixed<uint8_t>();
  uintptr_t Section = Next.pointer(SectionEncoding, FrameIndex);
  if (CountEncoding == Omitted || Encoding == Omitted)
    return !Next.Failed && searchEntries(Memory, Section, Address, Found);
  uint64_t Count = Next.pointer(CountEncoding);
  if (!Count)
    return false;

  // A row is a function's start and its entry's address, both of one size.
  uintptr_t Row = Next.Position;
  Next.pointer(Encoding, FrameIndex);
  uintptr_t FieldSize = Next.Position - Row;
  for (; Count > 1; Count -= Count / 2) {
    uintptr_t Middle = Next.Position = Row + Count / 2 * 2 * FieldSize;
    if (Next.pointer(Encoding, FrameIndex) <= Address)
      Row = Middle;
  }
  Next.Position = Row + FieldSize;
  uintptr_t Entry = Next.pointer(Encoding, FrameIndex);
  return !Next.Failed && readDescription(Memory, Entry, Found) &&
         Found.Code.contains(Address);
}

} // namespace ppprofiler::rt::os
