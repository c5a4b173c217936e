#include "Heap.h"

#include "core/Control.h"
#include "core/Locks.h"
#include "os/Imports.h"
#include "os/Memory.h"

namespace ppprofiler::rt {

/// A collector or a debugger may stop the lock's holder with a signal, and then
/// allocate. So no thread waits long for it, and none at all once one has.
class Heap::Held {
public:
  Held(Heap &Whole, Recording &Now) : Whole(Whole) {
    if (IsAlone)
      return;
    constexpr uint64_t PatienceNs = 200'000'000;
    // The holder may be moving the whole table.
    constexpr uint64_t PatiencePerPlaceNs = 100;
    IsHeld = tryAcquire(
        Whole.Lock,
        Whole.IsStuck ? 0 : PatienceNs + PatiencePerPlaceNs * Whole.Capacity);
    Whole.IsStuck = !IsHeld;
    if (!IsHeld)
      Now.noteLoss(format::LossHeapBlocks);
  }
  ~Held() {
    if (IsHeld)
      release(Whole.Lock);
  }
  explicit operator bool() const { return IsAlone || IsHeld; }

private:
  Heap &Whole;
  bool IsAlone = os::isOnlyThread();
  bool IsHeld = false;
};

static constexpr uint64_t FirstCapacity = 8192;

/// Blocks of one page stay close in the table, as they are used together.
static uint64_t homeOf(uintptr_t Address, uint64_t Capacity) {
  constexpr uintptr_t Span = 4096;
  constexpr uintptr_t Alignment = 16;
  // Some allocators align their smallest blocks less. These go elsewhere.
  uint64_t Group = alignDown(Address, Span) + Address % Alignment;
  uint64_t Scattered = Group * 0x9e3779b97f4a7c15 >> 32;
  return (Scattered + Address % Span / Alignment) & (Capacity - 1);
}

LiveBlock &Heap::placeOf(uintptr_t Address) const {
  uint64_t Index = homeOf(Address, Capacity);
  while (Table[Index].Address && Table[Index].Address != Address)
    Index = (Index + 1) & (Capacity - 1);
  return Table[Index];
}

bool Heap::makeRoom() {
  if (Count < Capacity / 2)
    return true;
  uint64_t OldCapacity = Capacity;
  uint64_t Wanted = max(2 * Capacity, FirstCapacity);
  auto *Larger =
      static_cast<LiveBlock *>(os::mapPages(Wanted * sizeof(LiveBlock)));
  if (!Larger)
    return false;
  os::dropOnFork(Larger, Wanted * sizeof(LiveBlock));
  LiveBlock *Old = Table;
  Table = Larger;
  Capacity = Wanted;
  for (uint64_t I = 0; I < OldCapacity; ++I)
    if (Old[I].Address)
      placeOf(Old[I].Address) = Old[I];
  if (Old)
    os::unmapPages(Old, OldCapacity * sizeof(LiveBlock));
  return true;
}

// To visit every owner at each new peak would be slow. So an owner notes its
// part of the last peak only when it is about to change.
void Heap::changeLive(Recording &Now, format::HeapRecord &Owner,
                      uint64_t Bytes) {
  if (Owner.Peak != Now.Record->HeapPeaks) {
    Owner.PeakBytes = Owner.LiveBytes;
    Owner.Peak = Now.Record->HeapPeaks;
  }
  Owner.LiveBytes += Bytes;
  LiveBytes += Bytes;
  if (LiveBytes > MostBytes) {
    MostBytes = LiveBytes;
    ++Now.Record->HeapPeaks;
  }
}

void Heap::insert(Recording &Now, LiveBlock Block) {
  if (!makeRoom()) {
    Now.noteLoss(format::LossHeapBlocks);
    return;
  }
  LiveBlock &Place = placeOf(Block.Address);
  if (Place.Address)
    changeLive(Now, *Place.Owner, -Place.Size);
  else
    ++Count;
  Place = Block;
  changeLive(Now, *Block.Owner, Block.Size);
}

LiveBlock Heap::erase(Recording &Now, uintptr_t Address) {
  LiveBlock *Place = Table ? &placeOf(Address) : nullptr;
  if (!Place || !Place->Address)
    return {};
  LiveBlock Erased = *Place;
  changeLive(Now, *Erased.Owner, -Erased.Size);
  --Count;
  // Later blocks move up, so that no search ends at the hole too soon.
  uint64_t Mask = Capacity - 1;
  uint64_t Hole = Place - Table;
  for (uint64_t Next = (Hole + 1) & Mask; Table[Next].Address;
       Next = (Next + 1) & Mask) {
    if (((Next - homeOf(Table[Next].Address, Capacity)) & Mask) >=
        ((Next - Hole) & Mask)) {
      Table[Hole] = Table[Next];
      Hole = Next;
    }
  }
  Table[Hole].Address = 0;
  return Erased;
}

void Heap::add(Recording &Now, LiveBlock Block) {
  Held Guard(*this, Now);
  if (!Guard)
    return;
  Block.Owner->Allocations += 1;
  Block.Owner->Bytes += Block.Size;
  insert(Now, Block);
}

LiveBlock Heap::remove(Recording &Now, uintptr_t Address, bool IsShortLived) {
  Held Guard(*this, Now);
  if (!Guard)
    return {};
  LiveBlock Freed = erase(Now, Address);
  if (Freed.Owner)
    Freed.Owner->ShortLived += IsShortLived;
  return Freed;
}

void Heap::putBack(Recording &Now, LiveBlock Block, bool WasShortLived) {
  Held Guard(*this, Now);
  if (!Guard)
    return;
  Block.Owner->ShortLived -= WasShortLived;
  insert(Now, Block);
}

void Heap::forget(Recording &Now, uintptr_t Address) {
  Held Guard(*this, Now);
  if (!Guard)
    return;
  if (LiveBlock Block = erase(Now, Address); Block.Owner) {
    Block.Owner->Allocations -= 1;
    Block.Owner->Bytes -= Block.Size;
  }
}

void Heap::reset(Recording &Now) {
  Held Guard(*this, Now);
  if (!Guard)
    return;
  zeroBytes(Table, Capacity * sizeof(LiveBlock));
  Count = LiveBytes = MostBytes = 0;
  Now.File.forEachRecord([](format::RecordHeader &Header) {
    if (Header.Kind != format::Tag::Heap)
      return;
    auto &Each = reinterpret_cast<format::HeapRecord &>(Header);
    Each.Allocations = Each.Bytes = Each.ShortLived = Each.LiveBytes =
        Each.PeakBytes = 0;
  });
}

} // namespace ppprofiler::rt
