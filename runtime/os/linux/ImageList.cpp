#include "ImageList.h"

#include "Internal.h"
#include "LinkedImage.h"
#include "os/Image.h"

namespace ppprofiler::rt::os {
namespace {

/// r_debug. NextNamespace is there from version 2 on.
struct DebuggerInterface {
  int Version;
  uintptr_t FirstImage;
  uintptr_t Unused[2];
  uintptr_t LoaderBias;
  uintptr_t NextNamespace;
};

/// The public part of link_map.
struct ImageLink {
  uintptr_t Bias;
  uintptr_t Name;
  uintptr_t Dynamic;
  uintptr_t Next;
};

} // namespace

static constexpr uintptr_t LeastPageSize = 4096;

static MappedImage Program;
static MappedImage Vdso;
/// Where the loader has put the address of its DebuggerInterface, if anywhere.
static const Elf64_Addr *InterfacePointer;
static uintptr_t LoaderBias;
static uintptr_t FirstStack;

/// Fills in what Image's program headers tell, given its bias.
static bool readSegments(MappedImage &Image) {
  Image.Range = {UINTPTR_MAX, 0};
  Image.Tables = {0, 0};
  Image.Dynamic = Image.FrameIndex = 0;
  // Only a second pass knows the index when it meets the segments.
  for (unsigned Pass = 0; Pass <= unsigned{Image.IsPermanent}; ++Pass) {
    for (size_t I = 0; I < Image.SegmentCount; ++I) {
      Elf64_Phdr Segment;
      if (!readObject(Segment, Image.Segments + I * sizeof(Segment))) {
        Image.Range = {0, 0};
        return false;
      }
      uintptr_t Start = Image.Bias + Segment.p_vaddr;
      AddressRange Range = {Start, Start + Segment.p_memsz};
      if (Segment.p_type == PT_GNU_EH_FRAME)
        Image.FrameIndex = Start;
      if (Segment.p_type == PT_DYNAMIC)
        Image.Dynamic = Start;
      if (Segment.p_type != PT_LOAD)
        continue;
      Image.Range = {min(Image.Range.Start, Range.Start),
                     max(Image.Range.End, Range.End)};
      if (Pass == 1 && Range.contains(Image.FrameIndex))
        Image.Tables = Range;
    }
  }
  if (!Image.Range.End)
    Image.Range.Start = 0;
  return Image.Range.End != 0;
}

static bool readHeadersAt(uintptr_t Start, MappedImage &Image) {
  Elf64_Ehdr Header;
  if (!readObject(Header, Start) ||
      !Bytes(reinterpret_cast<char *>(Header.e_ident), EI_NIDENT)
           .startsWith(ELFMAG) ||
      Header.e_phentsize != sizeof(Elf64_Phdr))
    return false;
  Image.Segments = Start + Header.e_phoff;
  Image.SegmentCount = Header.e_phnum;
  return readSegments(Image);
}

uintptr_t dynamicTable(const ListedImage &Image, int64_t Tag) {
  constexpr unsigned MostEntries = 4096;
  Elf64_Dyn Entry;
  for (unsigned I = 0; Image.Dynamic && I < MostEntries; ++I) {
    if (!readObject(Entry, Image.Dynamic + I * sizeof(Entry)) ||
        Entry.d_tag == DT_NULL)
      break;
    if (Entry.d_tag == Tag)
      return tableAddress(Entry.d_un.d_ptr, Image.Bias, Image.Dynamic);
  }
  return 0;
}

/// The list does not say where an image starts. Most are linked at address
/// zero, and start at their bias. The others' headers are sought below the
/// tables that linkers put right after them.
static bool readLibrary(const ListedImage &Listed, MappedImage &Image) {
  constexpr unsigned MostPages = 1024;
  static constexpr int64_t EarlyTables[] = {DT_GNU_HASH, DT_HASH, DT_SYMTAB,
                                            DT_VERSYM, DT_RELA};
  copyBytes(&Image, &Listed, sizeof(Listed));
  auto StartsAt = [&](uintptr_t Start) {
    return readHeadersAt(Start, Image) && Image.Dynamic == Listed.Dynamic;
  };
  if (!Listed.Dynamic)
    return false;
  if (StartsAt(Listed.Bias))
    return true;
  uintptr_t Lowest = Listed.Dynamic;
  for (int64_t Tag : EarlyTables)
    if (uintptr_t Table = dynamicTable(Listed, Tag))
      Lowest = min(Lowest, Table);
  for (unsigned I = 0; I < MostPages; ++I)
    if (StartsAt(alignDown(Lowest, LeastPageSize) - I * LeastPageSize))
      return true;
  return false;
}

void prepareToFindCode() {
  if (FirstStack)
    return;
  Program.Segments = auxiliaryValue(AT_PHDR);
  Program.SegmentCount = auxiliaryValue(AT_PHNUM);
  Program.Bias = programBias(pointerAt<const Elf64_Phdr>(Program.Segments),
                             Program.SegmentCount);
  Program.Name = auxiliaryValue(AT_EXECFN);
  Program.IsPermanent = Vdso.IsPermanent = true;
  readSegments(Program);
  Vdso.Bias = auxiliaryValue(AT_SYSINFO_EHDR);
  Vdso.Name = addressOf("[vdso]");
  readHeadersAt(Vdso.Bias, Vdso);
  for (const auto *Entry = pointerAt<const Elf64_Dyn>(Program.Dynamic);
       Entry && Entry->d_tag != DT_NULL; ++Entry)
    if (Entry->d_tag == DT_DEBUG)
      InterfacePointer = &Entry->d_un.d_ptr;
  if (InterfacePointer && *InterfacePointer)
    LoaderBias = pointerAt<DebuggerInterface>(*InterfacePointer)->LoaderBias;
  FirstStack = auxiliaryValue(AT_RANDOM);
}

uintptr_t topOfFirstStack() { return FirstStack; }

ImageCursor::ImageCursor()
    : NextNamespace(InterfacePointer ? *InterfacePointer : 0),
      IsPastLoader(!LoaderBias) {}

bool ImageCursor::next(ListedImage &Found) {
  // A list that is being changed may seem to have no end.
  constexpr unsigned MostSteps = 16384;
  while (++Steps < MostSteps) {
    if (ImageLink Link; NextLink && readObject(Link, NextLink)) {
      // The loader is among the images that came with the program, and dlopen
      // adds to the end of the list.
      Found = {Link.Bias, Link.Name, Link.Dynamic, !IsPastLoader};
      IsPastLoader |= Link.Bias == LoaderBias || !Link.Next;
      NextLink = Link.Next;
      return true;
    }
    DebuggerInterface Loader;
    if (!NextNamespace || !readObject(Loader, NextNamespace))
      break;
    NextLink = Loader.FirstImage;
    NextNamespace = Loader.Version >= 2 ? Loader.NextNamespace : 0;
  }
  return false;
}

namespace {

/// Libraries that came with the program, so that not every thread has to search
/// the loader's list for them. An entry is written once, before IsThere.
class PermanentImages {
public:
  bool find(uintptr_t Address, MappedImage &Found) const {
    for (const Entry &Each : Entries) {
      if (__atomic_load_n(&Each.IsThere, __ATOMIC_ACQUIRE) &&
          Each.Image.Range.contains(Address)) {
        copyBytes(&Found, &Each.Image, sizeof(Found));
        return true;
      }
    }
    return false;
  }

  void add(const MappedImage &Image) {
    uint64_t Index = __atomic_fetch_add(&Taken, 1, __ATOMIC_RELAXED);
    if (Index >= Capacity)
      return;
    copyBytes(&Entries[Index].Image, &Image, sizeof(Image));
    __atomic_store_n(&Entries[Index].IsThere, true, __ATOMIC_RELEASE);
  }

private:
  static constexpr unsigned Capacity = 16;
  struct Entry {
    MappedImage Image;
    bool IsThere;
  } Entries[Capacity];
  uint64_t Taken;
};

} // namespace

static PermanentImages Permanent;

bool findImage(uintptr_t Address, MappedImage &Found) {
  if (Permanent.find(Address, Found))
    return true;
  AddressRange Gap = {0, UINTPTR_MAX};
  auto Holds = [&](const AddressRange &Range) {
    if (Range.End <= Address)
      Gap.Start = max(Gap.Start, Range.End);
    else if (Range.Start > Address)
      Gap.End = min(Gap.End, Range.Start);
    return Range.contains(Address);
  };
  if (bool IsProgram = Holds(Program.Range); IsProgram || Holds(Vdso.Range)) {
    copyBytes(&Found, IsProgram ? &Program : &Vdso, sizeof(Found));
    return true;
  }
  // Images do not overlap, so only those with the nearest dynamic sections
  // above and below can hold it.
  ListedImage Nearest[2];
  zeroBytes(Nearest, sizeof(Nearest));
  ListedImage Each;
  for (ImageCursor List; List.next(Each);) {
    bool IsBelow = Each.Dynamic <= Address;
    uintptr_t Best = Nearest[IsBelow].Dynamic;
    if (IsBelow ? Each.Dynamic > Best : !Best || Each.Dynamic < Best)
      copyBytes(&Nearest[IsBelow], &Each, sizeof(Each));
  }
  for (const ListedImage &Candidate : Nearest) {
    if (Candidate.Dynamic == Program.Dynamic)
      continue;
    if (readLibrary(Candidate, Found)) {
      if (!Holds(Found.Range))
        continue;
      if (Found.IsPermanent)
        Permanent.add(Found);
      return true;
    } else if (Candidate.Dynamic) {
      Holds({Candidate.Dynamic, Candidate.Dynamic});
    }
  }
  Found.Range = Gap;
  return false;
}

} // namespace ppprofiler::rt::os
