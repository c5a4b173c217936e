// The dynamic linking tables of a module that the loader has relocated.

#ifndef PPPROFILER_OS_LINUX_LINKEDIMAGE_H
#define PPPROFILER_OS_LINUX_LINKEDIMAGE_H

#include "support/Bytes.h"

#include <link.h>

namespace ppprofiler::rt::os {

class LinkedImage {
public:
  explicit LinkedImage(const dl_phdr_info &Info) : Info(Info) {}

  const Elf64_Phdr *segment(uint32_t Type, uintptr_t Address = 0) const {
    for (size_t I = 0; I < Info.dlpi_phnum; ++I)
      if (const Elf64_Phdr &Each = Info.dlpi_phdr[I];
          Each.p_type == Type &&
          (!Address || Address - startOf(Each) < Each.p_memsz))
        return &Each;
    return nullptr;
  }

  uintptr_t startOf(const Elf64_Phdr &Segment) const {
    return Info.dlpi_addr + Segment.p_vaddr;
  }

  uint64_t number(int64_t Tag) const {
    const Elf64_Phdr *Dynamic = segment(PT_DYNAMIC);
    for (const auto *Entry =
             Dynamic ? pointerAt<const Elf64_Dyn>(startOf(*Dynamic)) : nullptr;
         Entry && Entry->d_tag != DT_NULL; ++Entry)
      if (Entry->d_tag == Tag)
        return Entry->d_un.d_val;
    return 0;
  }

  /// The loader has added the bias, unless the table is read-only.
  template <typename T> const T *table(int64_t Tag) const {
    uint64_t Address = number(Tag);
    return pointerAt<const T>(Address < Info.dlpi_addr && Address
                                  ? Address + Info.dlpi_addr
                                  : Address);
  }

  uintptr_t bias() const { return Info.dlpi_addr; }
  bool exports(const char *Symbol) const;
  /// Writes a slot of its global offset table, even one that is protected.
  bool store(void **Slot, void *Value) const;

private:
  const dl_phdr_info &Info;
};

} // namespace ppprofiler::rt::os

#endif
