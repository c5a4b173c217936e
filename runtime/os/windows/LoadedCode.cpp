// What the unwinder of Windows needs. Memory is asked about before it is read,
// since a fault would go to the program's own exception handlers first.

#include "os/LoadedCode.h"

#include "PeImage.h"

namespace ppprofiler::rt::os {

static constexpr DWORD Executable =
    PAGE_EXECUTE_READ | PAGE_EXECUTE_READWRITE | PAGE_EXECUTE_WRITECOPY;
static constexpr DWORD Readable =
    Executable | PAGE_READONLY | PAGE_READWRITE | PAGE_WRITECOPY;

static bool allows(uintptr_t Address, DWORD Protections,
                   MEMORY_BASIC_INFORMATION &Region) {
  return VirtualQuery(pointerAt<void>(Address), &Region, sizeof(Region)) &&
         Region.State == MEM_COMMIT && (Region.Protect & Protections) &&
         !(Region.Protect & PAGE_GUARD);
}

bool readMemory(void *To, uintptr_t From, size_t Size) {
  MEMORY_BASIC_INFORMATION Region;
  for (uintptr_t At = From; At - From < Size;
       At = addressOf(Region.BaseAddress) + Region.RegionSize)
    if (!allows(At, Readable, Region))
      return false;
  copyBytes(To, pointerAt<const void>(From), Size);
  return true;
}

bool isReadable(uintptr_t Page) {
  MEMORY_BASIC_INFORMATION Region;
  return allows(Page, Readable, Region);
}

void prepareToFindCode() {}

PeImage imageAround(uintptr_t Address) {
  MEMORY_BASIC_INFORMATION Region;
  if (!allows(Address, Executable, Region) || Region.Type != MEM_IMAGE)
    return {0};
  // Some programs erase their headers.
  uintptr_t Base = addressOf(Region.AllocationBase);
  IMAGE_DOS_HEADER Start;
  IMAGE_NT_HEADERS64 Headers;
  bool IsWhole = readMemory(&Start, Base, sizeof(Start)) &&
                 readMemory(&Headers, Base + Start.e_lfanew, sizeof(Headers)) &&
                 Headers.Signature == IMAGE_NT_SIGNATURE &&
                 Headers.OptionalHeader.Magic == IMAGE_NT_OPTIONAL_HDR64_MAGIC;
  return {IsWhole ? Base : 0};
}

} // namespace ppprofiler::rt::os
