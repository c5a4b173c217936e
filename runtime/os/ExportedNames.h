// What each system's describeLibraryFunction is made of. Nothing here faults.

#ifndef PPPROFILER_OS_EXPORTEDNAMES_H
#define PPPROFILER_OS_EXPORTEDNAMES_H

#include "LibraryFunction.h"
#include "LoadedCode.h"

namespace ppprofiler::rt::os {

/// Copies a terminated text. Empty if it cannot be read, or does not fit.
inline Bytes readText(uintptr_t From, char *Buffer, size_t Capacity) {
  // A piece never crosses the end of a page, after which nothing may be mapped.
  constexpr size_t Piece = 256;
  for (size_t Size = 0; Size < Capacity;) {
    size_t End = min(alignUp(From + Size + 1, Piece) - From, Capacity);
    if (!readMemory(Buffer + Size, From + Size, End - Size))
      break;
    for (; Size < End; ++Size)
      if (!Buffer[Size])
        return {Buffer, Size};
  }
  return {};
}

/// Calls Visit with each of the Count elements at From, and its index. False if
/// some could not be read. Visit may not use Found's buffer for tables.
template <typename T, typename Visitor>
bool forEachElement(LibraryFunction &Found, uintptr_t From, size_t Count,
                    Visitor Visit) {
  constexpr size_t Room = sizeof(Found.Buffers.Table) / sizeof(T);
  auto *Part = reinterpret_cast<T *>(Found.Buffers.Table);
  for (size_t Done = 0; Done < Count; Done += Room) {
    size_t More = min(Count - Done, Room);
    if (!readMemory(Part, From + Done * sizeof(T), More * sizeof(T)))
      return false;
    for (size_t I = 0; I < More; ++I)
      Visit(Part[I], Done + I);
  }
  return true;
}

/// Of two names for one function, whether a programmer would rather call Name:
/// read and not __read, open and not open64.
inline bool isPlainerName(Bytes Name, Bytes Other) {
  auto Underscores = [](Bytes Text) {
    size_t Count = 0;
    while (Count < Text.Size && Text.Data[Count] == '_')
      ++Count;
    return Count;
  };
  if (Underscores(Name) != Underscores(Other))
    return Underscores(Name) < Underscores(Other);
  if (Name.Size != Other.Size)
    return Name.Size < Other.Size;
  size_t Same = 0;
  while (Same < Name.Size && Name.Data[Same] == Other.Data[Same])
    ++Same;
  return Same < Name.Size && Name.Data[Same] < Other.Data[Same];
}

/// Makes the text at Name the symbol of Found, if it has none yet, if Wins, or
/// if that text is plainer. Returns whether it did.
inline bool offerSymbol(LibraryFunction &Found, uintptr_t Name, bool Wins) {
  Bytes Text = readText(Name, Found.Buffers.Alias, sizeof(Found.Buffers.Alias));
  if (Text.empty() ||
      !(Wins || Found.Symbol.empty() || isPlainerName(Text, Found.Symbol)))
    return false;
  copyBytes(Found.Buffers.Symbol, Text.Data, Text.Size + 1);
  Found.Symbol = {Found.Buffers.Symbol, Text.Size};
  return true;
}

} // namespace ppprofiler::rt::os

#endif
