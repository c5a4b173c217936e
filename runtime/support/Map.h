// A hash table that signal handlers and other threads may search while it
// grows.

#ifndef PPPROFILER_SUPPORT_MAP_H
#define PPPROFILER_SUPPORT_MAP_H

#include "Assert.h"
#include "Bytes.h"

namespace ppprofiler::rt {

/// The table itself, which knows a key only as so many words. Maps whose keys
/// are equally long share its code.
template <size_t Words> class WordTable {
public:
  using Key = const uint64_t *;

  Key find(Key Wanted) const {
    Key *Table = __atomic_load_n(&Cells, __ATOMIC_ACQUIRE);
    if (!Table)
      return nullptr;
    for (size_t Index = firstIndex(Table, Wanted);;
         Index = nextIndex(Table, Index)) {
      Key Found = __atomic_load_n(&Table[Index], __ATOMIC_ACQUIRE);
      if (!Found || areEqual(Found, Wanted))
        return Found;
    }
  }

  template <typename Space>
  __attribute__((noinline)) bool insert(Key Added, Space &Memory) {
    PPPROFILER_ASSERT(!find(Added));
    if (!Cells || Count >= capacityOf(Cells) / 2) {
      size_t Capacity = Cells ? capacityOf(Cells) * 2 : FirstCapacity;
      auto *Start = static_cast<size_t *>(
          Memory.allocateMemory(sizeof(size_t) + Capacity * sizeof(Key)));
      if (!Start)
        return false;
      Start[0] = Capacity;
      auto *Larger = reinterpret_cast<Key *>(Start + 1);
      for (size_t I = 0; Cells && I < capacityOf(Cells); ++I)
        if (Cells[I])
          place(Larger, Cells[I]);
      __atomic_store_n(&Cells, Larger, __ATOMIC_RELEASE);
    }
    place(Cells, Added);
    ++Count;
    return true;
  }

private:
  static constexpr size_t FirstCapacity = 8;

  /// It is the word before the cells, so that one pointer publishes both.
  static size_t capacityOf(Key *Table) {
    return reinterpret_cast<const size_t *>(Table)[-1];
  }
  static size_t firstIndex(Key *Table, Key Any) {
    uint64_t Hash = Any[0];
    for (size_t I = 1; I < Words; ++I)
      Hash = Hash * 0x9e3779b97f4a7c15 + Any[I];
    return Hash * 0xd6e8feb86659fd93 >> 32 & (capacityOf(Table) - 1);
  }
  static size_t nextIndex(Key *Table, size_t Index) {
    return (Index + 1) & (capacityOf(Table) - 1);
  }
  static bool areEqual(Key A, Key B) {
    for (size_t I = 0; I < Words; ++I)
      if (A[I] != B[I])
        return false;
    return true;
  }
  static void place(Key *Table, Key Added) {
    size_t Index = firstIndex(Table, Added);
    while (Table[Index])
      Index = nextIndex(Table, Index);
    __atomic_store_n(&Table[Index], Added, __ATOMIC_RELEASE);
  }

  Key *Cells;
  size_t Count;
};

/// Entry derives from Key, and lives as long as the map. All zero bytes is an
/// empty map. A search that an insertion interrupts stays safe, as a table that
/// is outgrown is neither changed nor freed. Insertions exclude each other.
template <typename Key, typename Entry> class Map {
  static_assert(__has_unique_object_representations(Key) &&
                    sizeof(Key) % sizeof(uint64_t) == 0,
                "a key is compared as whole words");

public:
  Entry *find(const Key &Wanted) const {
    const uint64_t *Found = Table.find(wordsOf(Wanted));
    return static_cast<Entry *>(pointerAt<Key>(addressOf(Found)));
  }

  /// Gives Added, whose key must be new; null if there is no memory.
  /// Memory.allocateMemory takes a size, and gives zeroed memory or null.
  template <typename Space> Entry *insert(Entry &Added, Space &Memory) {
    return Table.insert(wordsOf(Added), Memory) ? &Added : nullptr;
  }

  /// Inserts a copy of Value, in that memory.
  template <typename Space> Entry *add(const Entry &Value, Space &Memory) {
    auto *Added = static_cast<Entry *>(Memory.allocateMemory(sizeof(Entry)));
    if (!Added)
      return nullptr;
    copyBytes(Added, &Value, sizeof(Entry));
    return insert(*Added, Memory);
  }

  /// A new entry is zero but for its key.
  template <typename Space> Entry *findOrAdd(const Key &Wanted, Space &Memory) {
    if (Entry *Known = find(Wanted))
      return Known;
    auto *Added = static_cast<Entry *>(Memory.allocateMemory(sizeof(Entry)));
    if (!Added)
      return nullptr;
    static_cast<Key &>(*Added) = Wanted;
    return insert(*Added, Memory);
  }

private:
  static const uint64_t *wordsOf(const Key &Any) {
    return reinterpret_cast<const uint64_t *>(&Any);
  }

  WordTable<sizeof(Key) / sizeof(uint64_t)> Table;
};

} // namespace ppprofiler::rt

#endif
