#include "ProbeTable.h"

#include "core/Process.h"
#include "os/Memory.h"

namespace ppprofiler::rt {

/// A region is aligned to its size, so that a position leads to its start.
static constexpr uint64_t RegionSize = Megabyte;
static constexpr uint64_t HeaderSize = 24 << 10;
static constexpr uint64_t PositionsInRegion =
    (RegionSize - HeaderSize - abi::OffsetLimit) / abi::PositionSpacing;
static constexpr unsigned SpareRegions = 32;

/// A forked child keeps this header, and gets the transitions after it zeroed,
/// so that it never counts in its parent's file.
struct ProbeTable::Region {
  Region *Older;
  uint64_t Used;
  Node *Holders[PositionsInRegion];

  uintptr_t firstPosition() const { return addressOf(this) + HeaderSize; }

  static Region *map() {
    static_assert(sizeof(Region) <= HeaderSize);
    uintptr_t Mapped = addressOf(os::mapPages(2 * RegionSize));
    if (!Mapped)
      return nullptr;
    uintptr_t Start = alignUp(Mapped, RegionSize);
    if (Start > Mapped)
      os::unmapPages(pointerAt<void>(Mapped), Start - Mapped);
    os::unmapPages(pointerAt<void>(Start + RegionSize),
                   Mapped + RegionSize - Start);
    if (os::wipeOnFork(pointerAt<void>(Start + HeaderSize),
                       RegionSize - HeaderSize))
      return pointerAt<Region>(Start);
    os::unmapPages(pointerAt<void>(Start), RegionSize);
    return nullptr;
  }

  static inline Region *Spares;
};

void ProbeTable::reserveSpares() {
  for (unsigned I = 0; I < SpareRegions; ++I)
    if (Region *Spare = Region::map()) {
      Spare->Older = Region::Spares;
      Region::Spares = Spare;
    }
}

abi::Token ProbeTable::addPosition(Recording &Now, Node &Holder) {
  if (!Newest || Newest->Used == PositionsInRegion) {
    Region *Next = Region::Spares ? Region::Spares : Region::map();
    if (!Next)
      return 0;
    Region::Spares = Next->Older;
    Next->Older = Newest;
    Newest = Next;
  }
  Now.ThreadBytes += RegionSize / PositionsInRegion;
  Newest->Holders[Newest->Used] = &Holder;
  return static_cast<abi::Token>(Newest->firstPosition() +
                                 Newest->Used++ * abi::PositionSpacing);
}

Node &ProbeTable::nodeAt(abi::Token Position) {
  const auto *Home = pointerAt<Region>(Position & ~(RegionSize - 1));
  return *Home->Holders[(Position - Home->firstPosition()) /
                        abi::PositionSpacing];
}

static abi::Transition *placeOf(abi::Token Position, const abi::Site &Probe,
                                const abi::Site *Wanted) {
  auto *First = pointerAt<abi::Transition>(Position) + Probe.Offset;
  for (unsigned I = 0; I < abi::PlacesOfTransition; ++I)
    if (First[I].Probe == Wanted)
      return &First[I];
  return nullptr;
}

const abi::Transition *ProbeTable::find(abi::Token Position,
                                        const abi::Site &Probe) {
  return placeOf(Position, Probe, &Probe);
}

abi::Transition *ProbeTable::freePlace(abi::Token Position,
                                       const abi::Site &Probe) {
  return placeOf(Position, Probe, nullptr);
}

void ProbeTable::forget(uintptr_t Start, uintptr_t End) {
  for (const Region *Each = Newest; Each; Each = Each->Older) {
    auto *Entry = pointerAt<abi::Transition>(Each->firstPosition());
    auto *Last = pointerAt<abi::Transition>(Each->firstPosition() +
                                            Each->Used * abi::PositionSpacing +
                                            abi::OffsetLimit);
    for (; Entry < Last; ++Entry)
      if (addressOf(Entry->Probe) >= Start && addressOf(Entry->Probe) < End)
        Entry->Probe = nullptr;
  }
}

} // namespace ppprofiler::rt
