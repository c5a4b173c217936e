#include "os/LibraryFunction.h"

#include "ElfNotes.h"
#include "ImageList.h"
#include "ImportSlots.h"
#include "os/ExportedNames.h"

namespace ppprofiler::rt::os {

static Bytes readBuildId(const MappedImage &Image, LibraryFunction &Found) {
  char *Notes = Found.Buffers.Table;
  for (size_t I = 0; I < Image.SegmentCount; ++I) {
    Elf64_Phdr Segment;
    if (!readObject(Segment, Image.Segments + I * sizeof(Segment)) ||
        Segment.p_type != PT_NOTE)
      continue;
    Segment.p_memsz = min(Segment.p_memsz, sizeof(Found.Buffers.Table));
    if (!readMemory(Notes, Image.Bias + Segment.p_vaddr, Segment.p_memsz))
      continue;
    Bytes Id = findNoteIn({Notes, Segment.p_memsz}, "GNU", NT_GNU_BUILD_ID);
    if (!Id.empty() && Id.Size <= sizeof(Found.Buffers.BuildId)) {
      copyBytes(Found.Buffers.BuildId, Id.Data, Id.Size);
      return {Found.Buffers.BuildId, Id.Size};
    }
  }
  return {};
}

/// Only the hash tables tell how many dynamic symbols there are.
static size_t countSymbols(const MappedImage &Image, LibraryFunction &Found) {
  uintptr_t Table = dynamicTable(Image, DT_GNU_HASH);
  if (!Table) {
    uint32_t BucketsAndSymbols[2];
    return readObject(BucketsAndSymbols, dynamicTable(Image, DT_HASH))
               ? BucketsAndSymbols[1]
               : 0;
  }
  GnuHashTable Header;
  if (!readObject(Header, Table))
    return 0;
  uintptr_t Buckets = Table + Header.bucketsOffset();
  uint32_t Last = 0;
  if (!forEachElement<uint32_t>(
          Found, Buckets, Header.BucketCount,
          [&](uint32_t First, size_t) { Last = max(Last, First); }) ||
      !Last)
    return 0;
  uintptr_t Chains = Buckets + Header.BucketCount * sizeof(uint32_t);
  for (uint32_t Hash = 0;
       readObject(Hash, Chains + (Last - Header.FirstSymbol) * sizeof(Hash));
       ++Last)
    if (GnuHashTable::endsChain(Hash))
      return Last + 1;
  return 0;
}

static void findSymbol(const MappedImage &Image, uintptr_t Address,
                       LibraryFunction &Found) {
  size_t Count = countSymbols(Image, Found);
  uintptr_t Names = dynamicTable(Image, DT_STRTAB);
  uintptr_t Versions = dynamicTable(Image, DT_VERSYM);
  bool IsBestCurrent = false;
  forEachElement<Elf64_Sym>(
      Found, dynamicTable(Image, DT_SYMTAB), Count,
      [&](const Elf64_Sym &Each, size_t Index) {
        uintptr_t Start = behindStub(Image.Bias + Each.st_value);
        if (Address - Start >= Each.st_size)
          return;
        // Assembly often gives no type. An indirect function's symbol covers
        // only the code that chooses it.
        unsigned Type = ELF64_ST_TYPE(Each.st_info);
        if ((Type != STT_FUNC && Type != STT_NOTYPE) ||
            Each.st_shndx == SHN_UNDEF || Start < Found.Start)
          return;
        // A name that is kept only for old programs, such as cfree, loses.
        Elf64_Versym Version = 0;
        bool IsCurrent =
            !Versions ||
            !readObject(Version, Versions + Index * sizeof(Version)) ||
            !(Version & HiddenVersion);
        bool Wins = Start > Found.Start || IsCurrent > IsBestCurrent;
        if ((Wins || IsCurrent == IsBestCurrent) &&
            offerSymbol(Found, Names + Each.st_name, Wins)) {
          Found.Start = Start;
          IsBestCurrent = IsCurrent;
        }
      });
}

bool describeLibraryFunction(uintptr_t Address, LibraryFunction &Found) {
  MappedImage Image;
  if (!findImage(Address, Image))
    return false;
  Found.Path =
      readText(Image.Name, Found.Buffers.Path, sizeof(Found.Buffers.Path));
  Found.BuildId = readBuildId(Image, Found);
  Found.Bias = Image.Bias;
  Found.Symbol = {};
  Found.Start = 0;
  findSymbol(Image, Address, Found);
  return true;
}

} // namespace ppprofiler::rt::os
