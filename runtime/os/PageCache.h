// Reads stacks and unwind tables without trusting any address. It keeps copies
// of the last few pages, so it must be cleared before each walk.

#ifndef PPPROFILER_OS_PAGECACHE_H
#define PPPROFILER_OS_PAGECACHE_H

#include "LoadedCode.h"
#include "support/Numbers.h"

namespace ppprofiler::rt::os {

/// All zero bytes is an empty cache.
class PageCache {
public:
  void clear();

  /// Until the next call, Range is read in place.
  void trust(AddressRange Range) { Trusted = Range; }

  /// Until the next call or clear, a page in Range is read in place once the
  /// system has said that it is readable. No other thread may unmap Range.
  void trustIfReadable(AddressRange Range) { Steady = Range; }

  template <typename T> bool read(T &To, uintptr_t From) {
    const char *Source = locate(From, sizeof(T));
    if (Source)
      __builtin_memcpy(&To, Source, sizeof(T));
    return Source || readMemory(&To, From, sizeof(T));
  }

private:
  static constexpr uintptr_t PageSize = 4096;
  static constexpr unsigned PageCount = 8;

  /// Null if the bytes cannot be read, or lie in two pages.
  const char *locate(uintptr_t From, size_t Size);

  AddressRange Trusted;
  AddressRange Steady;
  /// Zero for an entry that is unused.
  uintptr_t Starts[PageCount];
  /// Each is the page itself, or one of the Copies.
  const char *Contents[PageCount];
  unsigned LastUsed;
  unsigned LastFilled;
  char Copies[PageCount][PageSize];
};

/// Reads the encodings of .eh_frame in order. After a failure it gives zeros.
class TableReader {
public:
  TableReader(PageCache &Memory, uintptr_t Start)
      : TableReader(&Memory, Start) {}
  /// Without Memory it reads in place, so the image must stay loaded.
  TableReader(PageCache *Memory, uintptr_t Start)
      : Position(Start), Memory(Memory) {}

  template <typename T> T fixed() {
    T Value = 0;
    if (!Failed && Memory)
      Failed = !Memory->read(Value, Position);
    else if (!Failed)
      __builtin_memcpy(&Value, pointerAt<const char>(Position), sizeof(T));
    Position += sizeof(T);
    return Failed ? 0 : Value;
  }
  uint64_t unsignedLeb() { return leb(/*IsSigned=*/false); }
  int64_t signedLeb() { return leb(/*IsSigned=*/true); }
  /// Encoding is a DW_EH_PE value. An indirect pointer is not followed.
  /// DataBase is what DW_EH_PE_datarel counts from, where that is defined.
  uintptr_t pointer(uint8_t Encoding, uintptr_t DataBase = 0);

  uintptr_t Position;
  bool Failed = false;

private:
  uint64_t leb(bool IsSigned);

  PageCache *Memory;
};

} // namespace ppprofiler::rt::os

#endif
