// The heap's small blocks, in a shadow of the address space: a cell of four
// bytes for each sixteen. Blocks that lie together have their cells together,
// and nothing moves as their number grows.

#ifndef PPPROFILER_RECORDERS_HEAP_SMALLBLOCKS_H
#define PPPROFILER_RECORDERS_HEAP_SMALLBLOCKS_H

#include <stddef.h>
#include <stdint.h>

namespace ppprofiler::rt {

/// All zero bytes is none.
class SmallBlocks {
public:
  static constexpr unsigned SizeBits = 10;
  static constexpr unsigned OwnerBits = 32 - SizeBits;

  struct Cell {
    uint32_t Size : SizeBits;
    /// HeapOwner::Number; zero where no block starts.
    uint32_t Owner : OwnerBits;
  };

  /// Marks the start of a block that is too large for its cell.
  static constexpr Cell Elsewhere = {1, 0};

  /// Null if no block has been near, or none can have that address here.
  Cell *find(uintptr_t Address) const {
    Directory *Middle = isShadowed(Address) ? Top[topIndex(Address)] : nullptr;
    Leaf *Cells = Middle ? (*Middle)[middleIndex(Address)] : nullptr;
    return Cells ? &(*Cells)[Address / Granule % CellsInLeaf] : nullptr;
  }
  /// Null if there is no memory, or no block can have that address here.
  Cell *findOrAdd(uintptr_t Address);
  void clear();

private:
  static constexpr uintptr_t Granule = 16;
  /// Some allocators align their smallest blocks only to this. Those between
  /// two granules have a shadow of their own.
  static constexpr uintptr_t LeastAlignment = 8;
  static constexpr unsigned AddressBits = 48;
  static constexpr unsigned LeafBits = 22;
  static constexpr unsigned MiddleBits = 14;
  static constexpr size_t CellsInLeaf = (size_t{1} << LeafBits) / Granule;

  using Leaf = Cell[CellsInLeaf];
  using Directory = Leaf * [size_t{1} << MiddleBits];

  static bool isShadowed(uintptr_t Address) {
    return !(Address >> AddressBits) && Address % LeastAlignment == 0;
  }
  static size_t topIndex(uintptr_t Address) {
    return (Address >> (LeafBits + MiddleBits)) * 2 +
           Address % Granule / LeastAlignment;
  }
  static size_t middleIndex(uintptr_t Address) {
    return (Address >> LeafBits) % (size_t{1} << MiddleBits);
  }

  Directory *Top[size_t{2} << (AddressBits - LeafBits - MiddleBits)];
};

/// Zeroed pages that a forked child does not get; null on failure.
void *mapHeapPages(size_t Size);

} // namespace ppprofiler::rt

#endif
