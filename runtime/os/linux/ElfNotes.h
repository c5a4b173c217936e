// Reads the notes of a loaded image.

#ifndef PPPROFILER_OS_LINUX_ELFNOTES_H
#define PPPROFILER_OS_LINUX_ELFNOTES_H

#include "layout/AttachAbi.h"
#include "support/Bytes.h"

namespace ppprofiler::rt::os {

/// The descriptor of the first such note; empty if there is none.
inline Bytes findNote(const abi::LoadedImage &Image, Bytes Name,
                      uint32_t Type) {
  for (size_t I = 0; I < Image.SegmentCount; ++I) {
    const Elf64_Phdr &Segment = Image.Segments[I];
    if (Segment.p_type != PT_NOTE)
      continue;
    // Whatever the segment says: some linkers put notes of both alignments in
    // one, and those that need 8 have sizes that keep it.
    constexpr uint64_t Alignment = 4;
    uintptr_t At = Image.Bias + Segment.p_vaddr;
    uintptr_t End = At + Segment.p_memsz;
    while (At + sizeof(Elf64_Nhdr) <= End) {
      const auto *Note = pointerAt<const Elf64_Nhdr>(At);
      uintptr_t NameAt = At + sizeof(Elf64_Nhdr);
      uintptr_t DescriptorAt = alignUp(NameAt + Note->n_namesz, Alignment);
      if (DescriptorAt + Note->n_descsz > End)
        break;
      if (Note->n_type == Type && Note->n_namesz == Name.Size + 1 &&
          Bytes(pointerAt<const char>(NameAt), Name.Size) == Name)
        return {pointerAt<const char>(DescriptorAt), Note->n_descsz};
      At = alignUp(DescriptorAt + Note->n_descsz, Alignment);
    }
  }
  return {};
}

} // namespace ppprofiler::rt::os

#endif
