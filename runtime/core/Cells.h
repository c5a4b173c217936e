// The tables in which flat code finds its blocks. Each unit has a row of cells,
// at the same place in every table. A probe adds a word of its thread's to the
// row's address in the first table, which stays empty.

#ifndef PPPROFILER_CORE_CELLS_H
#define PPPROFILER_CORE_CELLS_H

#include "abi/Attach.h"
#include "abi/ProbeAbi.h"

namespace ppprofiler::rt {

/// All zero bytes is none.
struct CellTables {
  /// A few more follow it, for threads that record nothing.
  void **Empty;
  /// In cells. A unit that finds no room calls out for every entry.
  uint64_t Capacity;
  uint64_t Used;

  /// Gives a module's flat units their rows and gates. Callers exclude each
  /// other.
  void addRows(const abi::LoadedImage &Image);
  /// For a thread of its own, and empty in a forked child. Null on failure.
  void **mapTable() const;
  /// One that threads share, whose cells lead to scratch blocks.
  void **idleTable(uint32_t Turn) const;
  /// Has the calling thread use Table, and puts Block into that cell.
  void fill(void **Table, const abi::Unit &Probes, uint32_t Cell,
            void *Block) const;
};

} // namespace ppprofiler::rt

#endif
