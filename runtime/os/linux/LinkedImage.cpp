#include "LinkedImage.h"

#include "Syscall.h"
#include "os/Memory.h"

#include <sys/mman.h>

namespace ppprofiler::rt::os {
namespace {

/// The start of DT_GNU_HASH. A filter, the buckets and the chains follow.
struct GnuHashTable {
  uint32_t BucketCount;
  uint32_t FirstSymbol;
  uint32_t FilterWords;
  uint32_t FilterShift;
};

} // namespace

static uint32_t gnuHash(const char *Name) {
  uint32_t Hash = 5381;
  for (; *Name; ++Name)
    Hash = Hash * 33 + static_cast<uint8_t>(*Name);
  return Hash;
}

bool LinkedImage::exports(const char *Symbol) const {
  const auto *Symbols = table<Elf64_Sym>(DT_SYMTAB);
  const auto *Names = table<char>(DT_STRTAB);
  auto Defines = [&](uint32_t Index) {
    return Symbols[Index].st_shndx != SHN_UNDEF &&
           Bytes(Names + Symbols[Index].st_name) == Symbol;
  };
  if (const auto *Table = table<GnuHashTable>(DT_GNU_HASH)) {
    const auto *Buckets = pointerAt<const uint32_t>(
        addressOf(Table + 1) + Table->FilterWords * sizeof(Elf64_Addr));
    const uint32_t *Chains = Buckets + Table->BucketCount;
    uint32_t Index =
        Table->BucketCount ? Buckets[gnuHash(Symbol) % Table->BucketCount] : 0;
    // The low bit ends a chain.
    while (Index && !Defines(Index))
      Index = Chains[Index - Table->FirstSymbol] & 1 ? 0 : Index + 1;
    return Index != 0;
  }
  // The older table's second word is the number of symbols.
  const auto *Table = table<uint32_t>(DT_HASH);
  for (uint32_t Index = 1; Table && Index < Table[1]; ++Index)
    if (Defines(Index))
      return true;
  return false;
}

bool LinkedImage::store(void **Slot, void *Value) const {
  const Elf64_Phdr *Home = segment(PT_LOAD, addressOf(Slot));
  if (!Home || !(Home->p_flags & PF_W))
    return false;
  uintptr_t Page = alignDown(addressOf(Slot), pageSize());
  // The loader protects only the pages that end inside this segment.
  const Elf64_Phdr *Fixed = segment(PT_GNU_RELRO);
  bool IsProtected =
      Fixed && Page >= alignDown(startOf(*Fixed), pageSize()) &&
      Page < alignDown(startOf(*Fixed) + Fixed->p_memsz, pageSize());
  if (IsProtected &&
      trySys(SYS_mprotect, Page, pageSize(), PROT_READ | PROT_WRITE) != 0)
    return false;
  __atomic_store_n(Slot, Value, __ATOMIC_RELEASE);
  if (IsProtected)
    trySys(SYS_mprotect, Page, pageSize(), PROT_READ);
  return true;
}

} // namespace ppprofiler::rt::os
