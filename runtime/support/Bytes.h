// Strings without libc, whose versions may be the program's own.

#ifndef PPPROFILER_SUPPORT_BYTES_H
#define PPPROFILER_SUPPORT_BYTES_H

#include "Numbers.h"

namespace ppprofiler::rt {

using UnalignedWord __attribute__((aligned(1), may_alias)) = uint64_t;

/// Aligned words are copied whole, so a counter that another thread is changing
/// is never torn.
inline void copyBytes(void *To, const void *From, size_t Size) {
  auto *Out = static_cast<char *>(To);
  const auto *In = static_cast<const char *>(From);
  for (; Size >= 8; Size -= 8, Out += 8, In += 8)
    *reinterpret_cast<UnalignedWord *>(Out) =
        *reinterpret_cast<const UnalignedWord *>(In);
  while (Size--)
    *Out++ = *In++;
}

inline void zeroBytes(void *To, size_t Size) {
  auto *Out = static_cast<char *>(To);
  for (; Size >= 8; Size -= 8, Out += 8)
    *reinterpret_cast<UnalignedWord *>(Out) = 0;
  while (Size--)
    *Out++ = 0;
}

/// A view of bytes that someone else owns.
struct Bytes {
  const char *Data = nullptr;
  size_t Size = 0;

  constexpr Bytes() = default;
  constexpr Bytes(const char *Data, size_t Size) : Data(Data), Size(Size) {}
  constexpr Bytes(const char *Terminated) : Data(Terminated) {
    while (Data && Data[Size])
      ++Size;
  }

  bool empty() const { return Size == 0; }
  const char *begin() const { return Data; }
  const char *end() const { return Data + Size; }
  Bytes from(size_t Start) const { return {Data + Start, Size - Start}; }

  bool startsWith(Bytes Prefix) const {
    if (Prefix.Size > Size)
      return false;
    for (size_t I = 0; I < Prefix.Size; ++I)
      if (Data[I] != Prefix.Data[I])
        return false;
    return true;
  }
  bool endsWith(Bytes Suffix) const {
    return Suffix.Size <= Size && from(Size - Suffix.Size) == Suffix;
  }
  bool operator==(Bytes Other) const {
    return Size == Other.Size && startsWith(Other);
  }

  /// Takes the digits off its start; false if there are none, or far too many.
  bool takeNumber(uint64_t &Number) {
    constexpr size_t MostDigits = 19;
    size_t Digits = 0;
    for (Number = 0;
         Digits < Size && Data[Digits] >= '0' && Data[Digits] <= '9'; ++Digits)
      Number = Number * 10 + (Data[Digits] - '0');
    *this = from(Digits);
    return Digits > 0 && Digits <= MostDigits;
  }

  Bytes lastPathComponent() const {
    size_t Start = Size;
    while (Start > 0 && Data[Start - 1] != '/')
      --Start;
    return from(Start);
  }

  /// FNV-1a.
  uint64_t hash() const {
    uint64_t Hash = 0xcbf29ce484222325;
    for (char Byte : *this)
      Hash = (Hash ^ static_cast<uint8_t>(Byte)) * 0x100000001b3;
    return Hash;
  }
};

/// Builds a terminated string. What does not fit is dropped, and remembered.
/// It has no constructor, which would touch the whole buffer: call clear().
template <size_t Capacity> class Text {
public:
  Text &clear() {
    Size = 0;
    Overflowed = false;
    Buffer[0] = 0;
    return *this;
  }

  Text &operator<<(Bytes More) {
    if (More.Size >= Capacity - Size) {
      More.Size = Capacity - Size - 1;
      Overflowed = true;
    }
    copyBytes(Buffer + Size, More.Data, More.Size);
    Size += More.Size;
    Buffer[Size] = 0;
    return *this;
  }

  Text &number(uint64_t Value, unsigned Base = 10) {
    char Digits[20];
    size_t Start = sizeof(Digits);
    do
      Digits[--Start] = "0123456789abcdef"[Value % Base];
    while (Value /= Base);
    return *this << Bytes(Digits + Start, sizeof(Digits) - Start);
  }

  Bytes bytes() const { return {Buffer, Size}; }
  const char *terminated() const { return Buffer; }
  bool overflowed() const { return Overflowed; }

private:
  size_t Size;
  bool Overflowed;
  char Buffer[Capacity];
};

} // namespace ppprofiler::rt

#endif
