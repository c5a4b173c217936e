#include "SmallBlocks.h"

#include "os/Memory.h"

namespace ppprofiler::rt {

void *mapHeapPages(size_t Size) {
  void *Pages = os::mapPages(Size);
  if (Pages)
    os::dropOnFork(Pages, Size);
  return Pages;
}

template <typename Table> static bool ensure(Table *&Place) {
  if (!Place)
    Place = static_cast<Table *>(mapHeapPages(sizeof(Table)));
  return Place != nullptr;
}

SmallBlocks::Cell *SmallBlocks::findOrAdd(uintptr_t Address) {
  if (!isShadowed(Address) || !ensure(Top[topIndex(Address)]) ||
      !ensure((*Top[topIndex(Address)])[middleIndex(Address)]))
    return nullptr;
  return find(Address);
}

void SmallBlocks::clear() {
  for (Directory *&Middle : Top) {
    if (!Middle)
      continue;
    for (Leaf *Cells : *Middle)
      if (Cells)
        os::unmapPages(Cells, sizeof(Leaf));
    os::unmapPages(static_cast<void *>(Middle), sizeof(Directory));
    Middle = nullptr;
  }
}

} // namespace ppprofiler::rt
