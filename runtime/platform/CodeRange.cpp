#include "CodeRange.h"

#include "Syscall.h"

namespace ppprofiler::rt {
namespace {

struct IndexHeader {
  /// The version and three encodings.
  uint32_t Format;
  int32_t Frames;
  uint32_t Count;
};

/// Both are distances from the header.
struct IndexEntry {
  int32_t Start;
  int32_t Description;
};

struct FrameDescription {
  uint32_t Length;
  uint32_t CommonPart;
  int32_t Start;
  uint32_t Size;
};

} // namespace

/// Version 1, with the 32-bit fields above, as all linkers write it.
static constexpr uint32_t UsualFormat = 0x3b031b01;

CodeRange findCodeRange(uintptr_t FrameIndex, uintptr_t Address) {
  const auto *Header = pointerAt<const IndexHeader>(FrameIndex);
  if (!Header || Header->Format != UsualFormat || Header->Count == 0)
    return {};
  const auto *Entry = reinterpret_cast<const IndexEntry *>(Header + 1);
  for (uint32_t Count = Header->Count; Count > 1; Count -= Count / 2)
    if (FrameIndex + Entry[Count / 2].Start <= Address)
      Entry += Count / 2;

  const auto *Description =
      pointerAt<const FrameDescription>(FrameIndex + Entry->Description);
  CodeRange Range = {FrameIndex + Entry->Start, Description->Size};
  // The two starts agree only if the description has 32-bit fields too.
  bool Agrees =
      addressOf(&Description->Start) + Description->Start == Range.Start;
  return Agrees && Range.contains(Address) ? Range : CodeRange();
}

} // namespace ppprofiler::rt
