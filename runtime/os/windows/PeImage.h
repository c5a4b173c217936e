// The headers and tables of an executable or DLL that is loaded. The system's
// own functions for these take locks, which a suspended thread may hold.

#ifndef PPPROFILER_OS_WINDOWS_PEIMAGE_H
#define PPPROFILER_OS_WINDOWS_PEIMAGE_H

#include "Win32.h"

namespace ppprofiler::rt::os {

struct PeImage {
  uintptr_t Base;

  const IMAGE_NT_HEADERS64 &headers() const {
    return *pointerAt<const IMAGE_NT_HEADERS64>(
        Base + pointerAt<const IMAGE_DOS_HEADER>(Base)->e_lfanew);
  }
  uint32_t size() const { return headers().OptionalHeader.SizeOfImage; }

  /// Empty if it has none of that name.
  Bytes section(Bytes Name) const;

  /// Null for a function that neither calls nor moves the stack pointer.
  const RUNTIME_FUNCTION *functionAround(uintptr_t Address) const;
};

/// Its Base is zero unless Address is in the code of an image.
PeImage imageAround(uintptr_t Address);

} // namespace ppprofiler::rt::os

#endif
