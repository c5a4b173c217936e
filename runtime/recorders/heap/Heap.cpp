#include "Heap.h"

#include "os/Imports.h"
#include "os/Memory.h"

namespace ppprofiler::rt {

#define ALWAYS_INLINE __attribute__((always_inline)) inline

class Heap::Held {
public:
  ALWAYS_INLINE Held(Heap &Whole, Recording &Now) : Whole(Whole) {
    if (IsAlone)
      return;
    IsHeld = Whole.Lock.tryAcquire();
    if (!IsHeld)
      Now.noteLoss(format::LossHeapBlocks);
  }
  ALWAYS_INLINE ~Held() {
    if (IsHeld)
      Whole.Lock.release();
  }
  explicit operator bool() const { return IsAlone || IsHeld; }

private:
  Heap &Whole;
  bool IsAlone = os::isOnlyThread();
  bool IsHeld = false;
};

// To visit every owner at each new peak would be slow. So an owner notes its
// part of the last peak only when it is about to change.
ALWAYS_INLINE void Heap::changeLive(Recording &Now, const HeapOwner &Owner,
                                    uint64_t Bytes) {
  format::HeapRecord &Sums = *Owner.Record;
  if (Sums.Peak != Now.Record->HeapPeaks) {
    Sums.PeakBytes = Sums.LiveBytes;
    Sums.Peak = Now.Record->HeapPeaks;
  }
  Sums.LiveBytes += Bytes;
  LiveBytes += Bytes;
  if (LiveBytes > MostBytes) {
    MostBytes = LiveBytes;
    PooledAtPeak = PooledBytes;
    ++Now.Record->HeapPeaks;
  }
}

static void countAllocation(const LiveBlock &Block) {
  Block.Owner->Record->Allocations += 1;
  Block.Owner->Record->Bytes += Block.Size;
}

/// False if it cannot have a number that fits into a cell.
bool Heap::number(HeapOwner &Owner) {
  if (OwnerCount + 1 >= OwnerCapacity) {
    constexpr uint32_t FirstCapacity = 8192;
    uint32_t Wanted = max(2 * OwnerCapacity, FirstCapacity);
    void *Larger = Wanted <= 1U << SmallBlocks::OwnerBits
                       ? mapHeapPages(Wanted * sizeof(HeapOwner *))
                       : nullptr;
    if (!Larger)
      return false;
    if (void *Old = static_cast<void *>(Owners)) {
      copyBytes(Larger, Old, OwnerCapacity * sizeof(HeapOwner *));
      os::unmapPages(Old, OwnerCapacity * sizeof(HeapOwner *));
    }
    Owners = static_cast<HeapOwner **>(Larger);
    OwnerCapacity = Wanted;
  }
  Owners[Owner.Number = ++OwnerCount] = &Owner;
  return true;
}

LiveBlock Heap::eraseLarge(Recording &Now, uintptr_t Address) {
  LiveBlock Erased = Large.erase(Address);
  if (Erased.Owner) {
    if (SmallBlocks::Cell *Mark = Small.find(Address); Mark && Mark->Size)
      *Mark = {};
    erasePooled(Now, {Address, Erased.end()});
    changeLive(Now, *Erased.Owner, -Erased.Size);
  }
  return Erased;
}

ALWAYS_INLINE LiveBlock Heap::erase(Recording &Now, uintptr_t Address) {
  SmallBlocks::Cell *Known = Small.find(Address);
  if (!Known || !Known->Owner)
    return eraseLarge(Now, Address);
  LiveBlock Erased = {Address, Known->Size, Owners[Known->Owner]};
  *Known = {};
  changeLive(Now, *Erased.Owner, -Erased.Size);
  return Erased;
}

void Heap::insertLarge(Recording &Now, const LiveBlock &Block) {
  erase(Now, Block.Address);
  if (!Large.insert(Block))
    return Now.noteLoss(format::LossHeapBlocks);
  changeLive(Now, *Block.Owner, Block.Size);
  // A small block may take its address, if it is freed unseen. A huge one is
  // not worth a page of shadow.
  constexpr uint64_t HugeSize = 128 << 10;
  if (auto *Mark =
          Block.Size < HugeSize ? Small.findOrAdd(Block.Address) : nullptr)
    *Mark = SmallBlocks::Elsewhere;
}

ALWAYS_INLINE void Heap::insert(Recording &Now, const LiveBlock &Block) {
  if (Block.Size >> SmallBlocks::SizeBits ||
      (!Block.Owner->Number && !number(*Block.Owner)))
    return insertLarge(Now, Block);
  SmallBlocks::Cell *Place = Small.find(Block.Address);
  if (!Place)
    Place = Small.findOrAdd(Block.Address);
  if (!Place)
    return insertLarge(Now, Block);
  if (Place->Owner)
    changeLive(Now, *Owners[Place->Owner], -uint64_t{Place->Size});
  else if (Place->Size)
    eraseLarge(Now, Block.Address);
  *Place = {static_cast<uint32_t>(Block.Size), Block.Owner->Number};
  changeLive(Now, *Block.Owner, Block.Size);
}

void Heap::add(Recording &Now, const LiveBlock &Block) {
  Held Guard(*this, Now);
  if (!Guard)
    return;
  countAllocation(Block);
  insert(Now, Block);
}

LiveBlock Heap::remove(Recording &Now, uintptr_t Address, bool IsShortLived) {
  Held Guard(*this, Now);
  if (!Guard)
    return {};
  LiveBlock Freed = erase(Now, Address);
  if (Freed.Owner)
    Freed.Owner->Record->ShortLived += IsShortLived;
  return Freed;
}

void Heap::putBack(Recording &Now, const LiveBlock &Block, bool WasShortLived) {
  Held Guard(*this, Now);
  if (!Guard)
    return;
  Block.Owner->Record->ShortLived -= WasShortLived;
  insert(Now, Block);
}

void Heap::forget(Recording &Now, uintptr_t Address) {
  Held Guard(*this, Now);
  if (!Guard)
    return;
  if (LiveBlock Block = erase(Now, Address); Block.Owner) {
    Block.Owner->Record->Allocations -= 1;
    Block.Owner->Record->Bytes -= Block.Size;
  }
}

LiveBlock Heap::find(Recording &Now, uintptr_t Address) {
  Held Guard(*this, Now);
  if (!Guard)
    return {};
  if (const auto *Known = Small.find(Address); Known && Known->Owner)
    return {Address, Known->Size, Owners[Known->Owner]};
  const LiveBlock *Near = Large.atOrBefore(Address);
  return Near && Near->Address == Address ? *Near : LiveBlock();
}

void Heap::insertPages(Recording &Now, const LiveBlock &Pages) {
  if (!Mappings.insert(Pages))
    Now.noteLoss(format::LossHeapBlocks);
  else if (Pages.Owner)
    changeLive(Now, *Pages.Owner, Pages.Size);
}

void Heap::erasePages(Recording &Now, os::AddressRange Pages) {
  erasePooled(Now, Pages);
  while (const LiveBlock *Hit = Mappings.firstWithin(Pages.Start, Pages.End)) {
    LiveBlock Old = Mappings.erase(Hit->Address);
    if (Old.Owner)
      changeLive(Now, *Old.Owner, -Old.Size);
    if (Old.Address < Pages.Start)
      insertPages(Now, {Old.Address, Pages.Start - Old.Address, Old.Owner});
    if (Old.end() > Pages.End)
      insertPages(Now, {Pages.End, Old.end() - Pages.End, Old.Owner});
  }
}

void Heap::map(Recording &Now, const LiveBlock &Pages, bool IsNew) {
  Held Guard(*this, Now);
  if (!Guard || !Pages.Size)
    return;
  erasePages(Now, {Pages.Address, Pages.end()});
  if (Pages.Owner && IsNew)
    countAllocation(Pages);
  insertPages(Now, Pages);
}

LiveBlock Heap::unmap(Recording &Now, os::AddressRange Pages) {
  Held Guard(*this, Now);
  if (!Guard)
    return {};
  const LiveBlock *Hit = Mappings.firstWithin(Pages.Start, Pages.Start + 1);
  LiveBlock First = Hit ? *Hit : LiveBlock();
  erasePages(Now, Pages);
  return First;
}

void Heap::commit(Recording &Now, os::AddressRange Pages, HeapOwner *Owner) {
  Held Guard(*this, Now);
  if (!Guard)
    return;
  while (const LiveBlock *Hit = Mappings.firstWithin(Pages.Start, Pages.End)) {
    uintptr_t Start = max(Hit->Address, Pages.Start);
    LiveBlock Part = {Start, min(Hit->end(), Pages.End) - Start, Owner};
    Pages.Start = Part.end();
    if (!Hit->Owner == !Owner)
      continue;
    erasePages(Now, {Part.Address, Part.end()});
    if (Owner)
      countAllocation(Part);
    insertPages(Now, Part);
  }
}

void Heap::erasePooled(Recording &Now, os::AddressRange Within) {
  while (const LiveBlock *Hit = Pooled.firstWithin(Within.Start, Within.End)) {
    LiveBlock Old = Pooled.erase(Hit->Address);
    PooledBytes -= Old.Size;
    changeLive(Now, *Old.Owner, -Old.Size);
    if (Old.Lender)
      changeLive(Now, *Old.Lender, Old.Size);
  }
}

static HeapOwner *ownerAround(const BlockTree &Tree, const LiveBlock &Inner) {
  const LiveBlock *Outer = Tree.atOrBefore(Inner.Address);
  return Outer && Outer->end() >= Inner.end() ? Outer->Owner : nullptr;
}

void Heap::addPooled(Recording &Now, LiveBlock Block) {
  Held Guard(*this, Now);
  if (!Guard || Block.end() <= Block.Address)
    return;
  erasePooled(Now, {Block.Address, Block.end()});
  Block.Lender = ownerAround(Large, Block);
  if (!Block.Lender)
    Block.Lender = ownerAround(Mappings, Block);
  if (!Pooled.insert(Block))
    return Now.noteLoss(format::LossHeapBlocks);
  countAllocation(Block);
  PooledBytes += Block.Size;
  if (Block.Lender)
    changeLive(Now, *Block.Lender, -Block.Size);
  changeLive(Now, *Block.Owner, Block.Size);
  // Of the moments at which the heap is largest, the one with the fullest pools
  // says most.
  if (LiveBytes == MostBytes && PooledBytes > PooledAtPeak) {
    PooledAtPeak = PooledBytes;
    ++Now.Record->HeapPeaks;
  }
}

void Heap::removePooled(Recording &Now, os::AddressRange Within) {
  if (Held Guard(*this, Now); Guard)
    erasePooled(Now, Within);
}

void Heap::reset(Recording &Now) {
  Held Guard(*this, Now);
  if (!Guard)
    return;
  Small.clear();
  Large.clear();
  Mappings.clear();
  Pooled.clear();
  LiveBytes = MostBytes = PooledBytes = PooledAtPeak = 0;
  Now.File.forEachRecord([](format::RecordHeader &Header) {
    if (Header.Kind != format::Tag::Heap)
      return;
    auto &Each = reinterpret_cast<format::HeapRecord &>(Header);
    Each.Allocations = Each.Bytes = Each.ShortLived = Each.LiveBytes =
        Each.PeakBytes = 0;
  });
}

} // namespace ppprofiler::rt
