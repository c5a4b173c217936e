#include "PageCache.h"

namespace ppprofiler::rt::os {

void PageCache::clear() {
  Trusted = Steady = {0, 0};
  for (uintptr_t &Start : Starts)
    Start = 0;
}

const char *PageCache::locate(uintptr_t From, size_t Size) {
  if (Trusted.contains(From) && Size <= Trusted.End - From)
    return pointerAt<const char>(From);
  uintptr_t Start = alignDown(From, PageSize);
  if (!Start || From - Start + Size > PageSize)
    return nullptr;
  for (unsigned Tried = 0; Tried < PageCount; ++Tried) {
    if (Starts[LastUsed] == Start)
      return Contents[LastUsed] + (From - Start);
    LastUsed = (LastUsed + 1) % PageCount;
  }
  LastUsed = LastFilled = (LastFilled + 1) % PageCount;
  bool IsInPlace = Steady.contains(Start);
  bool IsRead = IsInPlace ? isReadable(Start)
                          : readMemory(Copies[LastUsed], Start, PageSize);
  Contents[LastUsed] = IsInPlace ? pointerAt<char>(Start) : Copies[LastUsed];
  Starts[LastUsed] = IsRead ? Start : 0;
  return IsRead ? Contents[LastUsed] + (From - Start) : nullptr;
}

uint64_t TableReader::leb(bool IsSigned) {
  uint64_t Value = 0;
  for (unsigned Shift = 0; Shift < 64; Shift += 7) {
    auto Byte = fixed<uint8_t>();
    Value |= uint64_t{Byte & 0x7fU} << Shift;
    if (Byte & 0x80)
      continue;
    if (IsSigned && (Byte & 0x40) && Shift + 7 < 64)
      Value |= ~uint64_t{0} << (Shift + 7);
    return Value;
  }
  Failed = true;
  return 0;
}

uintptr_t TableReader::pointer(uint8_t Encoding, uintptr_t DataBase) {
  enum Format {
    Native = 0,
    Uleb = 1,
    Unsigned2 = 2,
    Unsigned4 = 3,
    Unsigned8 = 4,
    Sleb = 9,
    Signed2 = 10,
    Signed4 = 11,
    Signed8 = 12,
  };
  constexpr uint8_t FromPosition = 0x10;
  constexpr uint8_t FromData = 0x30;
  uint8_t Origin = Encoding & 0x70;
  uintptr_t Base = Origin == FromPosition ? Position
                   : Origin == FromData   ? DataBase
                                          : 0;
  Failed = Failed || (Origin && !Base);
  switch (Encoding & 0x0f) {
  case Native:
  case Unsigned8:
  case Signed8:
    return Base + fixed<uint64_t>();
  case Uleb:
    return Base + unsignedLeb();
  case Unsigned2:
    return Base + fixed<uint16_t>();
  case Unsigned4:
    return Base + fixed<uint32_t>();
  case Sleb:
    return Base + signedLeb();
  case Signed2:
    return Base + fixed<int16_t>();
  case Signed4:
    return Base + fixed<int32_t>();
  default:
    Failed = true;
    return 0;
  }
}

} // namespace ppprofiler::rt::os
