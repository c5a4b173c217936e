#include "Blocks.h"

#include "core/Process.h"

namespace ppprofiler::rt {

static constexpr uintptr_t GranulesInPage = 512;

struct BlockMap::Page : PageKey {
  Block *Holders[GranulesInPage];
};

Block *BlockMap::around(uintptr_t Address) const {
  uintptr_t Number = Address / Granule;
  const auto *Found = Pages.find({Number / GranulesInPage});
  return Found ? Found->Holders[Number % GranulesInPage] : nullptr;
}

Block *BlockMap::findByHeader(uintptr_t Address) const {
  Block *Found = around(Address);
  return Found && addressOf(Found->Header) == Address ? Found : nullptr;
}

Spot BlockMap::find(const abi::Slot &Any) const {
  Block *Found = around(addressOf(&Any));
  uint64_t Index = Found ? &Any - &Found->slot(0) : 0;
  if (!Found || Index > Found->Running->SlotCount)
    return {};
  return {Found, static_cast<uint32_t>(Index)};
}

bool BlockMap::add(Process &P, Block &Made) {
  for (uintptr_t Number = addressOf(Made.Header) / Granule;
       Number <= addressOf(&Made.ownSlot()) / Granule; ++Number) {
    auto *Holding = Pages.find({Number / GranulesInPage});
    if (!Holding) {
      Holding = Pages.findOrAdd({Number / GranulesInPage}, P);
      if (!Holding)
        return false;
      P.recording().ThreadBytes += sizeof(Page);
    }
    __atomic_store_n(&Holding->Holders[Number % GranulesInPage], &Made,
                     __ATOMIC_RELEASE);
  }
  return true;
}

} // namespace ppprofiler::rt
