#include "os/Image.h"

#include "ElfNotes.h"
#include "os/Memory.h"

namespace ppprofiler::rt::os {
namespace {

/// The start of .eh_frame_hdr.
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

ImageLayout layoutOf(const abi::LoadedImage &Image) {
  ImageLayout Layout = {UINTPTR_MAX, 0, 0,
                        findNote(Image, "GNU", NT_GNU_BUILD_ID)};
  for (size_t I = 0; I < Image.SegmentCount; ++I) {
    const Elf64_Phdr &Segment = Image.Segments[I];
    uintptr_t Address = Image.Bias + Segment.p_vaddr;
    if (Segment.p_type == PT_GNU_EH_FRAME)
      Layout.FrameIndex = Address;
    if (Segment.p_type == PT_LOAD) {
      Layout.Start = min(Layout.Start, Address);
      Layout.End = max(Layout.End, Address + Segment.p_memsz);
    }
  }
  return Layout;
}

uintptr_t programBias(const Elf64_Phdr *Segments, size_t Count) {
  for (size_t I = 0; I < Count; ++I) {
    if (Segments[I].p_type == PT_PHDR)
      return addressOf(Segments) - Segments[I].p_vaddr;
    // Without that, the headers are in the file's first page.
    if (Segments[I].p_type == PT_LOAD && Segments[I].p_offset == 0)
      return alignDown(addressOf(Segments), pageSize()) - Segments[I].p_vaddr;
  }
  return 0;
}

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

} // namespace ppprofiler::rt::os
