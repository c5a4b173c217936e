// The dynamic linking tables of a module that the loader has relocated.

#ifndef PPPROFILER_OS_LINUX_LINKEDIMAGE_H
#define PPPROFILER_OS_LINUX_LINKEDIMAGE_H

#include "support/Bytes.h"

#include <link.h>

namespace ppprofiler::rt::os {

/// The start of DT_GNU_HASH. A filter, the buckets and the chains follow.
struct GnuHashTable {
  uint32_t BucketCount;
  uint32_t FirstSymbol;
  uint32_t FilterWords;
  uint32_t FilterShift;

  size_t bucketsOffset() const {
    return sizeof(*this) + FilterWords * sizeof(Elf64_Addr);
  }
  static bool endsChain(uint32_t Hash) { return Hash & 1; }
};

/// In DT_VERSYM, it marks a version that new links do not get.
inline constexpr Elf64_Versym HiddenVersion = 0x8000;

/// What an entry of the section at Dynamic points to, if it is of those to
/// which glibc adds the bias. It does not where that section is read-only, and
/// the entry then points below the image, or far from it.
inline uintptr_t tableAddress(uintptr_t Entry, uintptr_t Bias,
                              uintptr_t Dynamic) {
  constexpr uintptr_t LargestImage = uintptr_t{1} << 32;
  bool HasBias = static_cast<intptr_t>(Entry - Bias) >= 0 &&
                 max(Entry, Dynamic) - min(Entry, Dynamic) < LargestImage;
  return HasBias ? Entry : Entry + Bias;
}

/// The hash of DT_GNU_HASH.
constexpr uint32_t gnuHash(const char *Name) {
  uint32_t Hash = 5381;
  for (; *Name; ++Name)
    Hash = Hash * 33 + static_cast<uint8_t>(*Name);
  return Hash;
}

struct WantedSymbol {
  explicit WantedSymbol(const char *Name, const char *Version = nullptr)
      : Name(Name), Version(Version), Hash(gnuHash(Name)) {}

  const char *Name;
  /// Null for a reference that names none.
  const char *Version;
  uint32_t Hash;
};

/// It reads the tables in place, so the module must stay loaded.
class LinkedImage {
public:
  /// Dynamic is the address of the dynamic section, or zero.
  void open(uintptr_t Bias, uintptr_t Dynamic);

  uintptr_t bias() const { return Bias; }
  /// One of the libraries that glibc consists of.
  bool isGlibc() const { return IsGlibc; }
  const Elf64_Sym &symbol(size_t Index) const { return Symbols[Index]; }
  const char *nameOf(size_t Index) const {
    return Names + Symbols[Index].st_name;
  }
  /// The version that a symbol has or asks for; null if none.
  const char *versionOf(size_t Index) const;

  /// The definition that glibc's loader would take from this module, or null.
  const Elf64_Sym *find(const WantedSymbol &Wanted) const;
  /// It runs the resolver of an indirect function.
  uintptr_t addressOfDefinition(const Elf64_Sym &Definition) const;

  struct Relocations {
    const Elf64_Rela *First;
    const Elf64_Rela *Last;

    const Elf64_Rela *begin() const { return First; }
    const Elf64_Rela *end() const { return Last; }
  };
  /// Those of the PLT, whose slots serve only for calls.
  Relocations callRelocations() const;
  /// The others, but for the leading ones that name no symbol.
  Relocations dataRelocations() const;

private:
  uint64_t number(int64_t Tag) const;
  template <typename T> const T *tableAt(uint64_t Entry) const {
    return pointerAt<const T>(Entry ? tableAddress(Entry, Bias, Dynamic) : 0);
  }

  uintptr_t Bias;
  uintptr_t Dynamic;
  const Elf64_Sym *Symbols;
  const char *Names;
  const Elf64_Versym *Versions;
  const GnuHashTable *Hashes;
  bool IsGlibc;
};

// These two are for the runtime's start, when no other thread can load a
// module. They find nothing in a static program.

/// In the order of the loader's list; null if there is none.
const Elf64_Sym *findFirstDefinition(const char *Symbol, bool OnlyInGlibc,
                                     LinkedImage &Definer);
/// The address of glibc's own definition, past any of the program's, a mock's
/// or a sanitizer's; or zero.
uintptr_t findInGlibc(const char *Symbol);

/// Zero in a static program.
uintptr_t loaderBias();

} // namespace ppprofiler::rt::os

#endif
