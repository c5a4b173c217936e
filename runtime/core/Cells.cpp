#include "Cells.h"

#include "Thread.h"
#include "Units.h"
#include "arch/Processor.h"
#include "os/Memory.h"

namespace ppprofiler::rt {

/// For the libraries that come after the first. Only used pages take memory.
static constexpr uint64_t SpareCells = uint64_t{1} << 18;
static constexpr uint32_t IdleTables = 4;

void CellTables::addRows(const abi::LoadedImage &Image) {
  uint64_t Needed = 0;
  forEachUnit(Image, [&](abi::Unit &Each) { Needed += Each.Cells; });
  if (Needed && !Empty) {
    Capacity = alignUp(Needed + SpareCells, os::pageSize());
    Empty = static_cast<void **>(
        os::mapPages((1 + IdleTables) * Capacity * sizeof(void *)));
  }
  forEachUnit(Image, [&](abi::Unit &Each) {
    if (!Each.Cells || !Each.Handler || !Empty || Each.Cells > Capacity - Used)
      return;
    Each.Row = Empty + Used;
    Used += Each.Cells;
    __atomic_store_n(&Each.Gate,
                     static_cast<int64_t>(addressOf(&Local.CellShift) -
                                          arch::threadPointer()),
                     __ATOMIC_RELEASE);
  });
}

void **CellTables::mapTable() const {
  size_t Size = Capacity * sizeof(void *);
  void *Table = Empty ? os::mapPages(Size) : nullptr;
  if (Table && !os::wipeOnFork(Table, Size)) {
    os::unmapPages(Table, Size);
    return nullptr;
  }
  return static_cast<void **>(Table);
}

void **CellTables::idleTable(uint32_t Turn) const {
  return Empty ? Empty + (1 + Turn % IdleTables) * Capacity : nullptr;
}

void CellTables::fill(void **Table, const abi::Unit &Probes, uint32_t Cell,
                      void *Block) const {
  if (!Table || !Probes.Row)
    return;
  Table[Probes.Row - Empty + Cell] = Block;
  Local.CellShift = addressOf(Table) - addressOf(Empty);
}

} // namespace ppprofiler::rt
