// A hash table of objects that begin with their two-word key.

#ifndef PPPROFILER_SUPPORT_PAIRMAP_H
#define PPPROFILER_SUPPORT_PAIRMAP_H

#include <stddef.h>
#include <stdint.h>

namespace ppprofiler::rt {

struct PairKey {
  uint64_t First;
  uint64_t Second;
};

/// All zero bytes is an empty map. A search that an insertion interrupts stays
/// safe, as a table that is outgrown is neither changed nor freed.
class PairMap {
public:
  template <typename Entry> Entry *find(uint64_t First, uint64_t Second) const {
    PairKey **Table = __atomic_load_n(&Slots, __ATOMIC_ACQUIRE);
    PairKey *Found = Table ? *slotFor(Table, First, Second) : nullptr;
    // An empty slot may have been filled since it was found.
    return Found && Found->First == First && Found->Second == Second
               ? static_cast<Entry *>(Found)
               : nullptr;
  }

  /// Allocate takes a size, and gives zeroed memory or null.
  template <typename Allocator>
  bool insert(PairKey &Entry, Allocator Allocate) {
    if (!Slots || Count >= capacityOf(Slots) / 2) {
      size_t Capacity = Slots ? capacityOf(Slots) * 2 : FirstCapacity;
      auto *Words = static_cast<size_t *>(
          Allocate(sizeof(size_t) + Capacity * sizeof(PairKey *)));
      if (!Words)
        return false;
      Words[0] = Capacity;
      auto **Larger = reinterpret_cast<PairKey **>(Words + 1);
      for (size_t I = 0; Slots && I < capacityOf(Slots); ++I)
        if (PairKey *Old = Slots[I])
          *slotFor(Larger, Old->First, Old->Second) = Old;
      __atomic_store_n(&Slots, Larger, __ATOMIC_RELEASE);
    }
    __atomic_store_n(slotFor(Slots, Entry.First, Entry.Second), &Entry,
                     __ATOMIC_RELEASE);
    ++Count;
    return true;
  }

private:
  static constexpr size_t FirstCapacity = 16;

  /// The word before the slots, so that one pointer publishes both.
  static size_t capacityOf(PairKey **Table) {
    return reinterpret_cast<const size_t *>(Table)[-1];
  }

  static PairKey **slotFor(PairKey **Table, uint64_t First, uint64_t Second) {
    uint64_t Hash = (First * 0x9e3779b97f4a7c15 + Second) * 0xd6e8feb86659fd93;
    size_t Mask = capacityOf(Table) - 1;
    size_t Index = (Hash >> 32) & Mask;
    while (Table[Index] &&
           (Table[Index]->First != First || Table[Index]->Second != Second))
      Index = (Index + 1) & Mask;
    return &Table[Index];
  }

  PairKey **Slots;
  size_t Count;
};

} // namespace ppprofiler::rt

#endif
