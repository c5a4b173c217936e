#include "BlockTree.h"

#include "SmallBlocks.h"
#include "support/Assert.h"

namespace ppprofiler::rt {

struct BlockTree::Node {
  LiveBlock Block;
  Node *Lower;
  Node *Higher;

  /// A node's is greater than those below it.
  uint64_t priority() const {
    uint64_t Mixed = Block.Address * 0x9e3779b97f4a7c15;
    return (Mixed ^ Mixed >> 32) * 0xd6e8feb86659fd93;
  }
  Node *&towards(uintptr_t Address) {
    return Address < Block.Address ? Lower : Higher;
  }
};

const LiveBlock *BlockTree::atOrBefore(uintptr_t Address) const {
  const LiveBlock *Found = nullptr;
  for (Node *Each = Root; Each; Each = Each->towards(Address))
    if (Each->Block.Address <= Address)
      Found = &Each->Block;
  return Found;
}

const LiveBlock *BlockTree::firstWithin(uintptr_t Start, uintptr_t End) const {
  if (Start >= End)
    return nullptr;
  if (const LiveBlock *Before = atOrBefore(Start);
      Before && Before->end() > Start)
    return Before;
  const LiveBlock *Found = nullptr;
  for (Node *Each = Root; Each; Each = Each->towards(Start))
    if (Each->Block.Address > Start)
      Found = &Each->Block;
  return Found && Found->Address < End ? Found : nullptr;
}

bool BlockTree::insert(const LiveBlock &Block) {
  if (!Unused) {
    constexpr size_t SlabSize = 64 << 10;
    auto *Slab = static_cast<Node *>(mapHeapPages(SlabSize));
    if (!Slab)
      return false;
    for (size_t I = 1; I < SlabSize / sizeof(Node); ++I)
      Slab[I - 1].Higher = &Slab[I];
    Unused = Slab;
  }
  Node &Added = *Unused;
  Unused = Added.Higher;
  Added.Block = Block;
  Node **Link = &Root;
  while (*Link && (*Link)->priority() > Added.priority())
    Link = &(*Link)->towards(Block.Address);
  // What hangs there is split by the new address.
  Node **Lower = &Added.Lower;
  Node **Higher = &Added.Higher;
  for (Node *Each = *Link; Each;) {
    PPPROFILER_ASSERT(Each->Block.Address != Block.Address);
    Node **&Side = Each->Block.Address < Block.Address ? Lower : Higher;
    *Side = Each;
    Side = &Each->towards(Block.Address);
    Each = *Side;
  }
  *Lower = *Higher = nullptr;
  *Link = &Added;
  return true;
}

LiveBlock BlockTree::erase(uintptr_t Address) {
  Node **Link = &Root;
  while (*Link && (*Link)->Block.Address != Address)
    Link = &(*Link)->towards(Address);
  Node *Erased = *Link;
  if (!Erased)
    return {};
  Node *Lower = Erased->Lower;
  Node *Higher = Erased->Higher;
  while (Lower && Higher) {
    Node *&Side = Lower->priority() > Higher->priority() ? Lower : Higher;
    *Link = Side;
    Link = &Side->towards(Address);
    Side = *Link;
  }
  *Link = Lower ? Lower : Higher;
  Erased->Higher = Unused;
  Unused = Erased;
  return Erased->Block;
}

void BlockTree::clear() {
  while (Root)
    erase(Root->Block.Address);
}

} // namespace ppprofiler::rt
