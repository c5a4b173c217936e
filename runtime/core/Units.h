// Finds the units of an image among those that other versions have left there.

#ifndef PPPROFILER_CORE_UNITS_H
#define PPPROFILER_CORE_UNITS_H

#include "abi/Attach.h"
#include "support/Numbers.h"

namespace ppprofiler::rt {

/// Calls Visit with each abi::Unit of this version. Returns whether the image
/// has an object of another.
template <typename Visitor>
bool forEachUnit(const abi::LoadedImage &Image, Visitor Visit) {
  // In bytes. A linker script may have put something else after the units, and
  // a longer stretch without a unit's magic is that.
  constexpr uintptr_t LargestUnit = 256;
  constexpr uint32_t Letters = 0xffffff;
  bool HasOthers = Image.HasObjectWithoutUnit;
  uintptr_t Start = Image.UnitsStart;
  for (uintptr_t End = Start + alignof(abi::Unit);
       End <= Image.UnitsEnd && End - Start <= LargestUnit;
       End += alignof(abi::Unit)) {
    uint32_t Magic = pointerAt<uint32_t>(End)[-1];
    if ((Magic & Letters) != (abi::UnitMagic & Letters))
      continue;
    if (Magic == abi::UnitMagic && End - Start >= sizeof(abi::Unit))
      Visit(pointerAt<abi::Unit>(End)[-1]);
    else
      HasOthers = true;
    Start = End;
  }
  return HasOthers;
}

/// Tells the image's objects of hooks that they may not see by themselves.
inline void giveHooks(const abi::LoadedImage &Image, abi::Hook Enter,
                      abi::Hook Exit) {
  forEachUnit(Image, [&](abi::Unit &Each) {
    Each.EnterHook = Enter;
    Each.ExitHook = Exit;
  });
}

} // namespace ppprofiler::rt

#endif
