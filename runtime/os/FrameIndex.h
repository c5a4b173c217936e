// Finds the entry of an ELF image's .eh_frame that describes an address. The
// Linux Standard Base defines both that section and its index, .eh_frame_hdr.

#ifndef PPPROFILER_OS_FRAMEINDEX_H
#define PPPROFILER_OS_FRAMEINDEX_H

#include "PageCache.h"

namespace ppprofiler::rt::os {

/// In bytes. No compiler writes a longer entry, and one would take too long.
inline constexpr uint32_t LongestFrameEntry = 1 << 20;

/// An FDE, with what its CIE adds.
struct FrameDescription {
  AddressRange Code;
  AddressRange CommonInstructions;
  AddressRange Instructions;
  uint64_t CodeAlignment;
  int64_t DataAlignment;
  uint8_t PointerEncoding;
  /// Its caller was interrupted, and made no call.
  bool IsSignalFrame;
};

/// Searches the .eh_frame_hdr at FrameIndex, which may be zero. Without Memory
/// it reads in place, so the image must stay loaded.
bool findDescription(PageCache *Memory, uintptr_t FrameIndex, uintptr_t Address,
                     FrameDescription &Found);

} // namespace ppprofiler::rt::os

#endif
