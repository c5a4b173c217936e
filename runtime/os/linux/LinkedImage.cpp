#include "LinkedImage.h"

#include "Internal.h"
#include "os/Image.h"

namespace ppprofiler::rt::os {

static bool isSame(const char *A, const char *B) {
  for (; *A == *B; ++A, ++B)
    if (!*A)
      return true;
  return false;
}

/// The hash of DT_HASH.
static uint32_t systemVHash(const char *Name) {
  uint32_t Hash = 0;
  for (; *Name; ++Name) {
    Hash = (Hash << 4) + static_cast<uint8_t>(*Name);
    Hash = (Hash ^ (Hash >> 24 & 0xf0)) & 0x0fffffff;
  }
  return Hash;
}

uint64_t LinkedImage::number(int64_t Tag) const {
  for (const auto *Entry = pointerAt<const Elf64_Dyn>(Dynamic);
       Entry && Entry->d_tag != DT_NULL; ++Entry)
    if (Entry->d_tag == Tag)
      return Entry->d_un.d_val;
  return 0;
}

void LinkedImage::open(uintptr_t ItsBias, uintptr_t ItsDynamic) {
  Bias = ItsBias;
  Dynamic = ItsDynamic;
  Symbols = tableAt<Elf64_Sym>(number(DT_SYMTAB));
  Names = tableAt<char>(number(DT_STRTAB));
  Versions = tableAt<Elf64_Versym>(number(DT_VERSYM));
  Hashes = tableAt<GnuHashTable>(number(DT_GNU_HASH));
  // Before glibc 2.34, the last three have functions of their own.
  const char *Name = Names ? Names + number(DT_SONAME) : "";
  IsGlibc = isSame(Name, "libc.so.6") || isSame(Name, "libpthread.so.0") ||
            isSame(Name, "librt.so.1") || isSame(Name, "libdl.so.2");
}

/// The next entry of a list of versions; null after the last.
template <typename T> static const T *after(const void *Entry, uint64_t Size) {
  return pointerAt<const T>(Size ? addressOf(Entry) + Size : 0);
}

const char *LinkedImage::versionOf(size_t Index) const {
  Elf64_Versym Number = Versions ? Versions[Index] & ~HiddenVersion : 0;
  if (Number <= VER_NDX_GLOBAL)
    return nullptr;
  // glibc adds the bias to neither of these entries.
  void *Base = pointerAt<void>(Bias);
  for (const auto *Own = after<Elf64_Verdef>(Base, number(DT_VERDEF)); Own;
       Own = after<Elf64_Verdef>(Own, Own->vd_next))
    if (Own->vd_ndx == Number)
      return Names + after<Elf64_Verdaux>(Own, Own->vd_aux)->vda_name;
  for (const auto *File = after<Elf64_Verneed>(Base, number(DT_VERNEED)); File;
       File = after<Elf64_Verneed>(File, File->vn_next))
    for (const auto *Needed = after<Elf64_Vernaux>(File, File->vn_aux); Needed;
         Needed = after<Elf64_Vernaux>(Needed, Needed->vna_next))
      if ((Needed->vna_other & ~HiddenVersion) == Number)
        return Names + Needed->vna_name;
  return nullptr;
}

const Elf64_Sym *LinkedImage::find(const WantedSymbol &Wanted) const {
  // A reference without a version gets the oldest one if that is the module's
  // first, and otherwise the default one.
  constexpr Elf64_Versym FirstVersion = 2;
  const Elf64_Sym *Default = nullptr;
  auto Matches = [&](uint32_t Index) {
    const Elf64_Sym &Each = Symbols[Index];
    if (Each.st_shndx == SHN_UNDEF ||
        ELF64_ST_BIND(Each.st_info) == STB_LOCAL ||
        !isSame(nameOf(Index), Wanted.Name))
      return false;
    Elf64_Versym Number = Versions ? Versions[Index] : 0;
    if (Wanted.Version) {
      const char *Version = versionOf(Index);
      return Version ? isSame(Version, Wanted.Version)
                     : !(Number & HiddenVersion);
    }
    if (!(Number & HiddenVersion))
      Default = &Each;
    return (Number & ~HiddenVersion) <= FirstVersion;
  };

  if (Hashes && Hashes->BucketCount) {
    const auto *Filter = pointerAt<const uint64_t>(addressOf(Hashes + 1));
    uint64_t Bits = Filter[Wanted.Hash / 64 & (Hashes->FilterWords - 1)];
    if (!(Bits >> Wanted.Hash % 64 &
          Bits >> (Wanted.Hash >> Hashes->FilterShift) % 64 & 1))
      return nullptr;
    const auto *Buckets =
        pointerAt<const uint32_t>(addressOf(Hashes) + Hashes->bucketsOffset());
    const uint32_t *Chains = Buckets + Hashes->BucketCount;
    for (uint32_t Index = Buckets[Wanted.Hash % Hashes->BucketCount]; Index;) {
      uint32_t Hash = Chains[Index - Hashes->FirstSymbol];
      if ((Hash | 1) == (Wanted.Hash | 1) && Matches(Index))
        return &Symbols[Index];
      Index = GnuHashTable::endsChain(Hash) ? 0 : Index + 1;
    }
  } else if (const auto *Table = tableAt<uint32_t>(number(DT_HASH));
             Table && Table[0]) {
    // The numbers of buckets and of symbols, the buckets, and the chains.
    const uint32_t *Chains = Table + 2 + Table[0];
    for (uint32_t Index = Table[2 + systemVHash(Wanted.Name) % Table[0]]; Index;
         Index = Chains[Index])
      if (Matches(Index))
        return &Symbols[Index];
  }
  return Default;
}

uintptr_t LinkedImage::addressOfDefinition(const Elf64_Sym &Definition) const {
  uintptr_t Address = Bias + Definition.st_value;
  if (ELF64_ST_TYPE(Definition.st_info) != STT_GNU_IFUNC)
    return Address;
  return pointerAt<uintptr_t(uintptr_t, void *)>(Address)(
      auxiliaryValue(AT_HWCAP), nullptr);
}

LinkedImage::Relocations LinkedImage::callRelocations() const {
  const auto *First = tableAt<Elf64_Rela>(number(DT_JMPREL));
  return {First, First ? First + number(DT_PLTRELSZ) / sizeof(*First) : First};
}

LinkedImage::Relocations LinkedImage::dataRelocations() const {
  const auto *First = tableAt<Elf64_Rela>(number(DT_RELA));
  size_t Count = First ? number(DT_RELASZ) / sizeof(*First) : 0;
  return {First + min(number(DT_RELACOUNT), Count), First + Count};
}

/// What the loader keeps for debuggers, or null.
static const r_debug *debuggerInterface() {
  const auto *Segments = pointerAt<const Elf64_Phdr>(auxiliaryValue(AT_PHDR));
  size_t Count = auxiliaryValue(AT_PHNUM);
  for (size_t I = 0; I < Count; ++I)
    if (Segments[I].p_type == PT_DYNAMIC)
      for (const auto *Entry = pointerAt<const Elf64_Dyn>(
               programBias(Segments, Count) + Segments[I].p_vaddr);
           Entry->d_tag != DT_NULL; ++Entry)
        if (Entry->d_tag == DT_DEBUG && Entry->d_un.d_ptr)
          return pointerAt<const r_debug>(Entry->d_un.d_ptr);
  return nullptr;
}

uintptr_t loaderBias() {
  const r_debug *Loader = debuggerInterface();
  return Loader ? Loader->r_ldbase : 0;
}

const Elf64_Sym *findFirstDefinition(const char *Symbol, bool OnlyInGlibc,
                                     LinkedImage &Definer) {
  WantedSymbol Wanted(Symbol);
  const r_debug *Loader = debuggerInterface();
  for (const link_map *Each = Loader ? Loader->r_map : nullptr; Each;
       Each = Each->l_next) {
    Definer.open(Each->l_addr, addressOf(Each->l_ld));
    if (Definer.isGlibc() || !OnlyInGlibc)
      if (const Elf64_Sym *Found = Definer.find(Wanted))
        return Found;
  }
  return nullptr;
}

uintptr_t findInGlibc(const char *Symbol) {
  LinkedImage Definer;
  const Elf64_Sym *Found =
      findFirstDefinition(Symbol, /*OnlyInGlibc=*/true, Definer);
  return Found ? Definer.addressOfDefinition(*Found) : 0;
}

} // namespace ppprofiler::rt::os
