// Where a function's machine code starts and ends, from the unwind tables.

#ifndef PPPROFILER_PLATFORM_CODERANGE_H
#define PPPROFILER_PLATFORM_CODERANGE_H

#include <stdint.h>

namespace ppprofiler::rt {

struct CodeRange {
  uintptr_t Start = 0;
  uint32_t Size = 0;

  bool contains(uintptr_t Address) const { return Address - Start < Size; }
};

/// The function around Address, by the .eh_frame_hdr section at FrameIndex.
/// Empty if that is null, has no such entry or is in an unusual encoding.
CodeRange findCodeRange(uintptr_t FrameIndex, uintptr_t Address);

} // namespace ppprofiler::rt

#endif
