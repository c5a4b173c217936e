#include "os/Image.h"

#include "PeImage.h"

namespace ppprofiler::rt::os {

Bytes PeImage::section(Bytes Name) const {
  const IMAGE_SECTION_HEADER *Each = IMAGE_FIRST_SECTION(&headers());
  for (unsigned I = 0; I < headers().FileHeader.NumberOfSections; ++I, ++Each) {
    Bytes Own(reinterpret_cast<const char *>(Each->Name), sizeof(Each->Name));
    if (Own.startsWith(Name) && (Own.Size == Name.Size || !Own.Data[Name.Size]))
      return {pointerAt<const char>(Base + Each->VirtualAddress),
              Each->Misc.VirtualSize};
  }
  return {};
}

const RUNTIME_FUNCTION *PeImage::functionAround(uintptr_t Address) const {
  const IMAGE_DATA_DIRECTORY &Table =
      headers().OptionalHeader.DataDirectory[IMAGE_DIRECTORY_ENTRY_EXCEPTION];
  uint32_t Count = Table.Size / sizeof(RUNTIME_FUNCTION);
  if (!Count || uint64_t{Table.VirtualAddress} + Table.Size > size())
    return nullptr;
  const auto *Entry =
      pointerAt<const RUNTIME_FUNCTION>(Base + Table.VirtualAddress);
  uintptr_t Offset = Address - Base;
  for (; Count > 1; Count -= Count / 2)
    if (Entry[Count / 2].BeginAddress <= Offset)
      Entry += Count / 2;
  return Entry->BeginAddress <= Offset && Offset < Entry->EndAddress ? Entry
                                                                     : nullptr;
}

// The image's base serves as the index of its unwind tables.
ImageLayout layoutOf(const abi::LoadedImage &Image) {
  return {Image.Bias, Image.Bias + PeImage{Image.Bias}.size(), Image.Bias, {}};
}

CodeRange findCodeRange(uintptr_t FrameIndex, uintptr_t Address) {
  const RUNTIME_FUNCTION *Entry = PeImage{FrameIndex}.functionAround(Address);
  if (!Entry)
    return {};
  return {FrameIndex + Entry->BeginAddress,
          Entry->EndAddress - Entry->BeginAddress};
}

} // namespace ppprofiler::rt::os
