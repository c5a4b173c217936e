// What can be learnt from an executable or shared library in memory.

#ifndef PPPROFILER_OS_IMAGE_H
#define PPPROFILER_OS_IMAGE_H

#include "abi/Attach.h"
#include "support/Bytes.h"

namespace ppprofiler::rt::os {

struct ImageLayout {
  uintptr_t Start;
  uintptr_t End;
  /// The index of the unwind tables; zero if there is none.
  uintptr_t FrameIndex;
  /// Points into the image.
  Bytes BuildId;
};

ImageLayout layoutOf(const abi::LoadedImage &Image);

/// What the loader added to the addresses in the program's own headers.
uintptr_t programBias(const abi::Segment *Segments, size_t Count);

struct CodeRange {
  uintptr_t Start = 0;
  uint32_t Size = 0;

  bool contains(uintptr_t Address) const { return Address - Start < Size; }
};

/// The machine function around Address. Empty if FrameIndex is zero or has no
/// such entry. The image must stay loaded.
CodeRange findCodeRange(uintptr_t FrameIndex, uintptr_t Address);

} // namespace ppprofiler::rt::os

#endif
