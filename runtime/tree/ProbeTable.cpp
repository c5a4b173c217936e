#include "ProbeTable.h"

namespace ppprofiler::rt {

static constexpr size_t FirstCapacity = 128;
/// A search never wraps around. The last of these stays empty, and ends it.
static constexpr size_t SpareEntries = 32;
/// An entry that is not in its first place costs a call, so a table is kept
/// sparse while that takes little memory.
static constexpr size_t GreatestSparseCapacity = 65536;

bool ProbeTable::isFull() const {
  return Count >= Capacity / (Capacity < GreatestSparseCapacity ? 8 : 2);
}

bool ProbeTable::place(const abi::Transition &Entry) {
  size_t Index = Entry.Key / sizeof(abi::Transition) & (Capacity - 1);
  while (Entries[Index].Key && Entries[Index].Key != Entry.Key)
    ++Index;
  if (Index == Capacity + SpareEntries - 1)
    return false;
  if (!Entries[Index].Key) {
    Entries[Index] = Entry;
    ++Count;
  }
  return true;
}

bool ProbeTable::grow(void *(*Allocate)(size_t)) {
  ProbeTable Larger = {};
  size_t Factor = Capacity < GreatestSparseCapacity / 2 ? 4 : 2;
  Larger.Capacity = Capacity ? Capacity * Factor : FirstCapacity;
  Larger.Entries = static_cast<abi::Transition *>(
      Allocate((Larger.Capacity + SpareEntries) * sizeof(abi::Transition)));
  if (!Larger.Entries)
    return false;
  // The busiest entries go first, and so get their first places. One that is
  // dropped for want of room only misses once more.
  constexpr uint64_t LeastCalls[] = {uint64_t{1} << 16, 1 << 8, 0};
  for (uint64_t Least : LeastCalls)
    for (size_t I = 0; Entries && I < Capacity + SpareEntries; ++I)
      if (Entries[I].Key && *Entries[I].Calls >= Least)
        Larger.place(Entries[I]);
  *this = Larger;
  return true;
}

bool ProbeTable::insert(const abi::Transition &Entry,
                        void *(*Allocate)(size_t)) {
  if (!isFull() && place(Entry))
    return true;
  return grow(Allocate) && place(Entry);
}

void ProbeTable::activate(abi::ThreadSlots &Slots) const {
  if (!Entries)
    return;
  // A probe reads the mask first, and the old mask suits the new table.
  __atomic_store_n(&Slots.Table, Entries, __ATOMIC_RELEASE);
  __atomic_store_n(&Slots.Mask, (Capacity - 1) * sizeof(abi::Transition),
                   __ATOMIC_RELEASE);
}

} // namespace ppprofiler::rt
