#include "Cells.h"

#include "Locks.h"
#include "Thread.h"
#include "Units.h"
#include "arch/Processor.h"
#include "os/Memory.h"

namespace ppprofiler::rt {

static constexpr uint64_t LeastCells = 64;
static constexpr uint32_t IdleTables = 4;

unsigned CellTables::shelfOf(void **Row) const {
  for (unsigned I = 0; I < __atomic_load_n(&ShelfCount, __ATOMIC_ACQUIRE); ++I)
    if (addressOf(Row) - addressOf(Shelves[I].Empty) <
        Shelves[I].Capacity * sizeof(void *))
      return I;
  return MostShelves;
}

/// No cells if there is no room, and each entry then calls out.
CellRange CellTables::takeCells(uint64_t Count) {
  Shelf *Last = ShelfCount ? &Shelves[ShelfCount - 1] : nullptr;
  if (!Last || Count > Last->Capacity - Last->Used) {
    uint64_t Capacity =
        max(alignUp(Count, LeastCells), Last ? 2 * Last->Capacity : 0);
    void *Tables =
        ShelfCount == MostShelves
            ? nullptr
            : os::mapPages(alignUp((1 + IdleTables) * Capacity * sizeof(void *),
                                   os::pageSize()));
    if (!Tables)
      return {};
    Last = &Shelves[ShelfCount];
    *Last = {static_cast<void **>(Tables), Capacity, 0};
    __atomic_store_n(&ShelfCount, ShelfCount + 1, __ATOMIC_RELEASE);
  }
  Last->Used += Count;
  return {Last->Empty + Last->Used - Count, Count};
}

/// The functions must tell the runtime where they now are.
void CellTables::clear(Process &P, CellRange Rows) const {
  PPPROFILER_ASSERT(Local.HoldsLock);
  unsigned Index = shelfOf(Rows.First);
  const Shelf &Own = Shelves[Index];
  auto Clear = [&](void **Table) {
    // Only reading leaves an unused page without memory.
    for (uint64_t I = 0; Table && I < Rows.Count; ++I)
      if (void *&Cell = Table[Rows.First - Own.Empty + I])
        Cell = nullptr;
  };
  for (uint32_t I = 1; I <= IdleTables; ++I)
    Clear(Own.Empty + I * Own.Capacity);
  for (Thread *Each = P.recording().Threads; Each; Each = Each->Next)
    Clear(Each->Cells[Index]);
}

void CellTables::addRows(Process &P, const abi::LoadedImage &Image,
                         CellRange &Kept) {
  uint64_t Needed = 0;
  forEachUnit(Image, [&](abi::Unit &Each) { Needed += Each.Cells; });
  if (Needed > Kept.Count)
    Kept = takeCells(Needed);
  else if (Needed)
    clear(P, Kept);
  if (!Needed || !Kept.Count)
    return;
  uintptr_t Word = addressOf(&Local.CellShifts[shelfOf(Kept.First)]);
  void **Row = Kept.First;
  forEachUnit(Image, [&](abi::Unit &Each) {
    if (!Each.Cells || !Each.Handler)
      return;
    Each.Row = Row;
    Row += Each.Cells;
    __atomic_store_n(&Each.Gate,
                     static_cast<int64_t>(Word - arch::threadPointer()),
                     __ATOMIC_RELEASE);
  });
}

void **CellTables::allocateTable(uint64_t Cells) {
  PPPROFILER_ASSERT(Local.HoldsLock);
  uint64_t Size = Cells * sizeof(void *);
  if (Next + Size > End) {
    uint64_t Length = alignUp(max(Size, min(Mapped, Megabyte)), os::pageSize());
    void *Start = os::mapPages(Length);
    if (!Start)
      return nullptr;
    if (!os::wipeOnFork(Start, Length)) {
      os::unmapPages(Start, Length);
      return nullptr;
    }
    // In this order, a child that is forked meanwhile finds them usable.
    End = 0;
    __atomic_store_n(&Next, addressOf(Start), __ATOMIC_RELEASE);
    __atomic_store_n(&End, Next + Length, __ATOMIC_RELEASE);
    Mapped += Length;
  }
  Next += Size;
  return pointerAt<void *>(Next - Size);
}

void CellTables::fill(unsigned Index, void **Table, void **Cell,
                      void *Block) const {
  Table[Cell - Shelves[Index].Empty] = Block;
  Local.CellShifts[Index] = addressOf(Table) - addressOf(Shelves[Index].Empty);
}

void CellTables::fillOwn(Process &P, const abi::Unit &Probes, uint32_t Cell,
                         void *Block) {
  unsigned Index = shelfOf(Probes.Row);
  if (Index == MostShelves)
    return;
  void **&Table = Local.Self->Cells[Index];
  if (!Table) {
    if (Uninterrupted Guard; Guard) {
      ProcessLock Lock(P);
      Table = Table ? Table : allocateTable(Shelves[Index].Capacity);
    }
  }
  if (Table)
    fill(Index, Table, Probes.Row + Cell, Block);
}

void CellTables::fillIdle(const abi::Unit &Probes, uint32_t Cell, void *Block,
                          uint32_t Turn) const {
  unsigned Index = shelfOf(Probes.Row);
  if (Index == MostShelves)
    return;
  void **Table = Local.Self ? Local.Self->Cells[Index] : nullptr;
  if (!Table) {
    Local.SharesCells = true;
    Table = Shelves[Index].Empty +
            (1 + Turn % IdleTables) * Shelves[Index].Capacity;
  }
  fill(Index, Table, Probes.Row + Cell, Block);
}

} // namespace ppprofiler::rt
