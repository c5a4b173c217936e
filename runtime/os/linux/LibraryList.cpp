#include "os/LibraryList.h"

#include "ElfNotes.h"
#include "ImageList.h"
#include "os/ExportedNames.h"

namespace ppprofiler::rt::os {

/// Linkers put a library's headers and notes at its start, which is its bias.
/// One copy of those bytes costs every process less than a read of each header.
static Bytes buildIdOf(const ListedImage &Image) {
  static union {
    Elf64_Ehdr Header;
    char Data[2048];
  } Start;
  const Elf64_Ehdr &Header = Start.Header;
  if (!readObject(Start, Image.Bias) ||
      !Bytes(Start.Data, EI_NIDENT).startsWith(ELFMAG) ||
      Header.e_phoff != sizeof(Header) ||
      Header.e_phnum > (sizeof(Start) - sizeof(Header)) / sizeof(Elf64_Phdr))
    return {};
  const auto *Segments = reinterpret_cast<const Elf64_Phdr *>(&Header + 1);
  for (size_t I = 0; I < Header.e_phnum; ++I) {
    const Elf64_Phdr &Each = Segments[I];
    if (Each.p_type != PT_NOTE || Each.p_vaddr >= sizeof(Start))
      continue;
    Bytes Notes(Start.Data + Each.p_vaddr,
                min(Each.p_memsz, sizeof(Start) - Each.p_vaddr));
    if (Bytes Found = findNoteIn(Notes, "GNU", NT_GNU_BUILD_ID); Found.Data)
      return Found;
  }
  return {};
}

void forEachLibrary(void *Context, LibraryVisitor Visit) {
  static char Buffer[LongestPath];
  ListedImage Each;
  for (ImageCursor List; List.next(Each);) {
    Bytes Path = readText(Each.Name, Buffer, sizeof(Buffer));
    // The program has no name here, and the vDSO no directory.
    if (Path.lastPathComponent() == Path)
      continue;
    if (Bytes BuildId = buildIdOf(Each); !BuildId.empty())
      Visit(Context, Path, BuildId);
  }
}

} // namespace ppprofiler::rt::os
