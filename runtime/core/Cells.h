// The tables in which flat code finds its blocks.
//
// Each unit has a row of cells on a shelf, and each thread a table of its own
// for each shelf that it has used. A probe adds a word of its thread's to the
// row's address in the shelf's first table, which stays empty. A shelf is at
// least twice as large as the one before, so that a few words serve any number
// of libraries, and a thread's tables are no larger than the code needs.

#ifndef PPPROFILER_CORE_CELLS_H
#define PPPROFILER_CORE_CELLS_H

#include "abi/Attach.h"
#include "abi/ProbeAbi.h"

namespace ppprofiler::rt {

struct Process;

inline constexpr unsigned MostShelves = 20;

/// The rows of one module's units.
struct CellRange {
  void **First;
  uint64_t Count;
};

/// All zero bytes is none.
class CellTables {
public:
  /// Gives a module's flat units their rows and gates. Kept is what the module
  /// had when it was last loaded, and gets what it has now. Callers exclude
  /// each other, and have the ProcessLock if Kept has any cells.
  void addRows(Process &P, const abi::LoadedImage &Image, CellRange &Kept);

  /// Has the calling thread find Block in that cell, if there is memory for its
  /// table.
  void fillOwn(Process &P, const abi::Unit &Probes, uint32_t Cell, void *Block);
  /// The same for a scratch block, with no lock or system call. A thread that
  /// has no table shares one with others from then on.
  void fillIdle(const abi::Unit &Probes, uint32_t Cell, void *Block,
                uint32_t Turn) const;

private:
  struct Shelf {
    /// The tables that idle threads share follow it.
    void **Empty;
    /// In cells.
    uint64_t Capacity;
    uint64_t Used;
  };

  /// MostShelves for a row that is on none.
  unsigned shelfOf(void **Row) const;
  CellRange takeCells(uint64_t Count);
  void clear(Process &P, CellRange Rows) const;
  void **allocateTable(uint64_t Cells);
  void fill(unsigned Index, void **Table, void **Cell, void *Block) const;

  Shelf Shelves[MostShelves];
  unsigned ShelfCount;
  /// What is left of the pages for threads' tables, which are empty in a forked
  /// child, and the size of all those pages.
  uintptr_t Next;
  uintptr_t End;
  uint64_t Mapped;
};

} // namespace ppprofiler::rt

#endif
