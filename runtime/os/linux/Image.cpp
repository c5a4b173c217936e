#include "os/Image.h"

#include "ElfNotes.h"
#include "os/FrameIndex.h"
#include "os/Memory.h"

namespace ppprofiler::rt::os {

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

CodeRange findCodeRange(uintptr_t FrameIndex, uintptr_t Address) {
  FrameDescription Found;
  if (!findDescription(nullptr, FrameIndex, Address, Found))
    return {};
  return {Found.Code.Start,
          static_cast<uint32_t>(Found.Code.End - Found.Code.Start)};
}

} // namespace ppprofiler::rt::os
