// Gives pages of a loaded image back the protection that the loader gave them.

#ifndef PPPROFILER_OS_LINUX_PROTECTION_H
#define PPPROFILER_OS_LINUX_PROTECTION_H

#include "ElfNotes.h"
#include "Syscall.h"

#include <sys/mman.h>

namespace ppprofiler::rt::os {

/// Whether all of its objects are marked for the check of indirect branches.
inline bool asksForGuardedPages(const abi::LoadedImage &Image) {
  struct Property {
    uint32_t Type;
    uint32_t Size;
    uint32_t Bits;
  };
  Bytes All = findNote(Image, "GNU", NT_GNU_PROPERTY_TYPE_0);
  for (size_t At = 0; At + sizeof(Property) <= All.Size;) {
    const auto *Each = reinterpret_cast<const Property *>(All.Data + At);
    if (Each->Type == GuardedPages.Property)
      return Each->Bits & GuardedPages.Bit;
    At = alignUp(At + offsetof(Property, Bits) + Each->Size, sizeof(uint64_t));
  }
  return false;
}

inline int protectionOf(const Elf64_Phdr &Segment) {
  return PROT_READ | (Segment.p_flags & PF_W ? PROT_WRITE : 0) |
         (Segment.p_flags & PF_X ? PROT_EXEC : 0);
}

inline void protectAsLoaded(const abi::LoadedImage &Image,
                            const Elf64_Phdr &Segment, uintptr_t Pages,
                            size_t Size) {
  int Plain = protectionOf(Segment);
  bool IsGuarded = GuardedPages.Protection && (Plain & PROT_EXEC) &&
                   asksForGuardedPages(Image);
  // A processor that lacks the check refuses it.
  if (!IsGuarded ||
      trySys(SYS_mprotect, Pages, Size, Plain | GuardedPages.Protection) != 0)
    trySys(SYS_mprotect, Pages, Size, Plain);
}

} // namespace ppprofiler::rt::os

#endif
