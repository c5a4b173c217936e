// Reads the notes of a loaded image.

#ifndef PPPROFILER_OS_LINUX_ELFNOTES_H
#define PPPROFILER_OS_LINUX_ELFNOTES_H

#include "abi/Attach.h"
#include "support/Bytes.h"

namespace ppprofiler::rt::os {

/// The descriptor of the first such note in a segment; empty if there is none.
inline Bytes findNoteIn(Bytes Segment, Bytes Name, uint32_t Type) {
  // Whatever the segment says: some linkers put notes of both alignments in
  // one, and those that need 8 have sizes that keep it.
  constexpr uint64_t Alignment = 4;
  uintptr_t At = addressOf(Segment.begin());
  uintptr_t End = addressOf(Segment.end());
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
  return {};
}

/// The same, in any segment of an image.
inline Bytes findNote(const abi::LoadedImage &Image, Bytes Name,
                      uint32_t Type) {
  for (size_t I = 0; I < Image.SegmentCount; ++I) {
    const Elf64_Phdr &Segment = Image.Segments[I];
    if (Segment.p_type != PT_NOTE)
      continue;
    Bytes Notes(pointerAt<const char>(Image.Bias + Segment.p_vaddr),
                Segment.p_memsz);
    if (Bytes Found = findNoteIn(Notes, Name, Type); Found.Data)
      return Found;
  }
  return {};
}

} // namespace ppprofiler::rt::os

#endif
