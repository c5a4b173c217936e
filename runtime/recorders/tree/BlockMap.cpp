#include "Blocks.h"

#include "core/Process.h"

namespace ppprofiler::rt {

static constexpr uintptr_t GranulesInPage = 512;

/// Its key is its number and zero.
struct BlockMap::Page : PairKey {
  Block *Holders[GranulesInPage];
};

Block *BlockMap::around(uintptr_t Address) const {
  uintptr_t Number = Address / Granule;
  const auto *Found = Pages.find<Page>(Number / GranulesInPage, 0);
  return Found ? Found->Holders[Number % GranulesInPage] : nullptr;
}

Block *BlockMap::find(const abi2::BlockHeader &Header) const {
  Block *Found = around(addressOf(&Header));
  return Found && Found->Header == &Header ? Found : nullptr;
}

Spot BlockMap::find(const abi2::Slot &Any) const {
  Block *Found = around(addressOf(&Any));
  uint64_t Index = Found ? &Any - &Found->slot(0) : 0;
  if (!Found || Index > Found->Running->SlotCount)
    return {};
  return {Found, static_cast<uint32_t>(Index)};
}

bool BlockMap::add(Process &P, Block &Made) {
  for (uintptr_t Number = addressOf(Made.Header) / Granule;
       Number <= addressOf(&Made.ownSlot()) / Granule; ++Number) {
    auto *Holding = Pages.find<Page>(Number / GranulesInPage, 0);
    if (!Holding) {
      Holding = P.Memory.make<Page>();
      if (!Holding)
        return false;
      Holding->First = Number / GranulesInPage;
      if (!addTo(Pages, *Holding, P))
        return false;
      P.recording().ThreadBytes += sizeof(Page);
    }
    __atomic_store_n(&Holding->Holders[Number % GranulesInPage], &Made,
                     __ATOMIC_RELEASE);
  }
  return true;
}

} // namespace ppprofiler::rt
