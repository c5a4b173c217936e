#include "os/LibraryFunction.h"

#include "Names.h"
#include "PeImage.h"
#include "os/ExportedNames.h"

#include <winternl.h>

namespace ppprofiler::rt::os {

/// GetModuleFileName takes a lock that a suspended thread may hold, so this
/// reads the loader's list.
static Bytes readPath(uintptr_t Base, LibraryFunction &Found) {
  // A list that is being changed may seem to have no end.
  constexpr unsigned MostModules = 16384;
  const LIST_ENTRY *Head =
      &NtCurrentTeb()->ProcessEnvironmentBlock->Ldr->InMemoryOrderModuleList;
  const LIST_ENTRY *Link = Head->Flink;
  for (unsigned I = 0; I < MostModules && Link != Head; ++I) {
    LDR_DATA_TABLE_ENTRY Module;
    if (!readObject(Module, addressOf(Link) - offsetof(LDR_DATA_TABLE_ENTRY,
                                                       InMemoryOrderLinks)))
      break;
    Link = Module.InMemoryOrderLinks.Flink;
    auto *Wide = reinterpret_cast<wchar_t *>(Found.Buffers.Table);
    size_t Size =
        min<size_t>(Module.FullDllName.Length, sizeof(Found.Buffers.Table));
    if (addressOf(Module.DllBase) == Base &&
        readMemory(Wide, addressOf(Module.FullDllName.Buffer), Size))
      return narrowPath(Wide, Size / sizeof(*Wide), Found.Buffers.Path,
                        sizeof(Found.Buffers.Path));
  }
  return {};
}

/// An export has no size, so the unwind tables say where its function ends.
static void findSymbol(PeImage Image, uintptr_t Address,
                       LibraryFunction &Found) {
  const RUNTIME_FUNCTION *Around = Image.functionAround(Address);
  uintptr_t Start = Around ? Image.Base + Around->BeginAddress : Address;
  const IMAGE_DATA_DIRECTORY &Table =
      Image.headers()
          .OptionalHeader.DataDirectory[IMAGE_DIRECTORY_ENTRY_EXPORT];
  IMAGE_EXPORT_DIRECTORY Exports;
  if (!Table.Size || !readObject(Exports, Image.Base + Table.VirtualAddress))
    return;
  constexpr unsigned MostAliases = 16;
  size_t Ordinals[MostAliases];
  unsigned Count = 0;
  forEachElement<DWORD>(
      Found, Image.Base + Exports.AddressOfFunctions, Exports.NumberOfFunctions,
      [&](DWORD Offset, size_t Ordinal) {
        if (Image.Base + Offset == Start && Count < MostAliases)
          Ordinals[Count++] = Ordinal;
      });
  forEachElement<WORD>(
      Found, Image.Base + Exports.AddressOfNameOrdinals,
      Count ? Exports.NumberOfNames : 0, [&](WORD Ordinal, size_t Index) {
        DWORD Name = 0;
        for (unsigned I = 0; I < Count; ++I)
          if (Ordinals[I] == Ordinal &&
              readObject(Name, Image.Base + Exports.AddressOfNames +
                                   Index * sizeof(Name)) &&
              offerSymbol(Found, Image.Base + Name, /*Wins=*/false))
            Found.Start = Start;
      });
}

bool describeLibraryFunction(uintptr_t Address, LibraryFunction &Found) {
  PeImage Image = imageAround(Address);
  if (!Image.Base)
    return false;
  Found.Path = readPath(Image.Base, Found);
  Found.BuildId = Found.Symbol = {};
  Found.Bias = Image.Base;
  Found.Start = 0;
  findSymbol(Image, Address, Found);
  return true;
}

} // namespace ppprofiler::rt::os
