// Reads stacks and unwind tables without trusting any address. It keeps copies
// of the last few pages, so it must be cleared before each walk.

#ifndef PPPROFILER_UNWIND_PAGECACHE_H
#define PPPROFILER_UNWIND_PAGECACHE_H

#include "os/LoadedCode.h"

namespace ppprofiler::rt::unwind {

/// All zero bytes is an empty cache.
class PageCache {
public:
  void clear();

  /// Until the next call, Range is read in place.
  void trust(os::AddressRange Range) { Trusted = Range; }

  template <typename T> bool read(T &To, uintptr_t From) {
    const char *Source = locate(From, sizeof(T));
    if (Source)
      __builtin_memcpy(&To, Source, sizeof(T));
    return Source || os::readMemory(&To, From, sizeof(T));
  }

private:
  static constexpr uintptr_t PageSize = 4096;
  static constexpr unsigned PageCount = 8;

  /// Null if the bytes cannot be read, or lie in two pages.
  const char *locate(uintptr_t From, size_t Size);

  os::AddressRange Trusted;
  /// Zero for a copy that is unused.
  uintptr_t Starts[PageCount];
  unsigned LastUsed;
  unsigned LastFilled;
  char Copies[PageCount][PageSize];
};

/// Reads the encodings of .eh_frame in order. After a failure it gives zeros.
class TableReader {
public:
  TableReader(PageCache &Memory, uintptr_t Start)
      : Position(Start), Memory(Memory) {}

  template <typename T> T fixed() {
    T Value = 0;
    Failed = Failed || !Memory.read(Value, Position);
    Position += sizeof(T);
    return Failed ? 0 : Value;
  }
  uint64_t unsignedLeb() { return leb(/*IsSigned=*/false); }
  int64_t signedLeb() { return leb(/*IsSigned=*/true); }
  /// Encoding is a DW_EH_PE value. An indirect pointer is not followed.
  uintptr_t pointer(uint8_t Encoding);

  uintptr_t Position;
  bool Failed = false;

private:
  uint64_t leb(bool IsSigned);

  PageCache &Memory;
};

} // namespace ppprofiler::rt::unwind

#endif
