// The profile file, written through one shared mapping. That outlives a crash,
// and needs no descriptor, directory or privilege once it is made.

#ifndef PPPROFILER_CORE_RECORDFILE_H
#define PPPROFILER_CORE_RECORDFILE_H

#include "layout/FileFormat.h"
#include "os/File.h"

namespace ppprofiler::rt {

struct Process;

/// Where the file is mapped, which a forked child has from its parent.
struct Mapping {
  char *Start;
  uint64_t Size;
  /// How much of it a parent had filled.
  uint64_t Inherited;
  /// How much of it is filled. The file says so too, but may be overwritten.
  uint64_t Used;
  bool HoldsBlocks;
  /// Its pages are a file's, and not yet the zeros that a child puts there.
  bool IsShared;
  /// The process's record, in a page that is mapped apart. A child that cannot
  /// record says so there.
  format::ProcessRecord *Record;

  /// Puts private zeros in the place of the parent's pages.
  void replaceWithZeros();
};

/// All zero bytes is a closed file. Changes need the ProcessLock.
class RecordFile {
public:
  /// A forked child's running functions still count in their parent's blocks.
  /// So a file with blocks is mapped where the parent's was, and the inherited
  /// part becomes the file's page by page, as it turns out to be in use.
  enum class Holds { Records, Blocks };

  /// Takes over the descriptor of the empty output file.
  bool open(Process &P, os::Descriptor File, uint64_t WantedCapacity,
            Holds Contents);
  bool openInMemory(Process &P, uint64_t WantedCapacity);

  /// Zeroed space at the end; null if there is none.
  char *allocate(uint64_t Size, uint64_t Alignment = format::RecordAlignment);

  /// After the first record, adds the seal, and covers the rest of the
  /// inherited part. Readers skip both.
  void endPreamble();

  // The seal is a word of the file that no other file has, nor an older copy of
  // this one. These need no lock.

  /// Call it whenever something is added that the runtime will rely on.
  void renewSeal() {
    if (uint64_t *Word = __atomic_load_n(&Seal, __ATOMIC_RELAXED)) {
      __atomic_add_fetch(Word, 1, __ATOMIC_RELAXED);
      __atomic_add_fetch(&LeastSeal, 1, __ATOMIC_RELEASE);
    }
  }
  bool isSealed() const {
    // Other threads may renew it between the two loads.
    constexpr uint64_t MostRenewals = UINT32_MAX;
    const uint64_t *Word = __atomic_load_n(&Seal, __ATOMIC_ACQUIRE);
    uint64_t Least = __atomic_load_n(&LeastSeal, __ATOMIC_ACQUIRE);
    return !Word ||
           __atomic_load_n(Word, __ATOMIC_RELAXED) - Least <= MostRenewals;
  }
  /// Leaves the file on the disk alone from now on.
  void disown() {
    __atomic_store_n(&Seal, nullptr, __ATOMIC_RELAXED);
    Identity = {};
    IsExhausted = true;
  }
  bool isAside(uintptr_t Address) const {
    return Address - addressOf(Aside) < Inherited;
  }

  /// Moves inherited bytes into the file, at the same address. False if they
  /// must stay private.
  bool takeOver(const char *From, const char *To);

  /// Makes sure that Size more bytes need no further system call.
  bool reserve(uint64_t Size);

  /// Whether what is left must be kept for counts that have no path.
  bool isNearlyFull() const {
    return IsExhausted || size() > Capacity - Capacity / 4;
  }

  /// Unmaps what is unused beyond NewCapacity, for good.
  void shrink(uint64_t NewCapacity);

  /// Cuts off the hole at the end. The file can still grow afterwards.
  void trim();

  /// Other threads may be adding records to their own parts of the file.
  template <typename Visitor> void forEachRecord(Visitor Visit) const;

  bool isOnDisk() const { return Identity.Inode != 0; }
  uint64_t size() const { return __atomic_load_n(&Used, __ATOMIC_ACQUIRE); }
  uint64_t capacity() const { return Capacity; }
  uint64_t ownSize() const { return lessOrZero(size(), Inherited); }
  char *start() const { return Start; }

private:
  format::FileHeader &header() const {
    return *reinterpret_cast<format::FileHeader *>(Start);
  }
  void writeHeader();
  void setSize(uint64_t Size);
  bool inherit(char *Fresh);
  Result populate(uint64_t End);
  Result resize(uint64_t NewLength);

  Process *Owner;
  char *Start;
  uint64_t Capacity;
  uint64_t Used;
  uint64_t *Seal;
  uint64_t LeastSeal;
  /// The file's length, hole included.
  uint64_t Length;
  /// Up to here the disk has blocks, so that a store cannot fault.
  uint64_t Populated;
  uint64_t Inherited;
  /// The file's pages for the inherited part, and which have been moved there.
  char *Aside;
  bool *IsTakenOver;
  os::FileIdentity Identity;
  bool IsLimited;
  bool IsExhausted;
};

template <typename Visitor>
void RecordFile::forEachRecord(Visitor Visit) const {
  char *End = Start + size();
  char *Padding = nullptr;
  for (char *At = Start + sizeof(format::FileHeader); At < End;) {
    auto *Header = reinterpret_cast<format::RecordHeader *>(At);
    uint32_t Size = __atomic_load_n(&Header->Size, __ATOMIC_ACQUIRE);
    if (Size && Padding) {
      // Its owner may have begun a record in what was just taken for padding.
      char *Earlier = Padding;
      while (Earlier < At &&
             !__atomic_load_n(reinterpret_cast<uint64_t *>(Earlier),
                              __ATOMIC_ACQUIRE))
        Earlier += format::RecordAlignment;
      At = Earlier;
      Padding = nullptr;
    } else if (Size > static_cast<uint64_t>(End - At) ||
               Size % format::RecordAlignment) {
      // The record is newer than End, or the file has been overwritten.
      return;
    } else if (Size) {
      Visit(*Header);
      At += Size;
    } else {
      Padding = Padding ? Padding : At;
      At += format::RecordAlignment;
    }
  }
}

inline void publishRecord(format::RecordHeader &Header, format::Tag Kind) {
  __atomic_store(&Header.Kind, &Kind, __ATOMIC_RELEASE);
}

/// Fills in a record and the bytes after it. A reader ignores it until it is
/// published.
template <typename Record> class RecordBuilder {
public:
  /// Space is a RecordFile, or anything else with its allocate().
  template <typename Space>
  explicit RecordBuilder(Space &From, uint64_t ExtraBytes = 0) {
    uint64_t Size =
        alignUp(sizeof(Record) + ExtraBytes, format::RecordAlignment);
    Made = reinterpret_cast<Record *>(From.allocate(Size));
    if (Made)
      header().Size = Size;
    // Whoever walks the records must see the size before any of the contents,
    // which it would otherwise take for a header.
    __atomic_thread_fence(__ATOMIC_RELEASE);
  }

  explicit operator bool() const { return Made != nullptr; }
  Record *operator->() const { return Made; }
  Record *get() const { return Made; }

  format::Span append(Bytes Data) {
    format::Span Place = {Used, static_cast<uint32_t>(Data.Size)};
    copyBytes(reinterpret_cast<char *>(Made) + Used, Data.Data, Data.Size);
    Used += Place.Size;
    return Place;
  }

  Record *publish(format::Tag Kind) {
    publishRecord(header(), Kind);
    return Made;
  }

private:
  format::RecordHeader &header() const {
    return *reinterpret_cast<format::RecordHeader *>(Made);
  }

  Record *Made;
  uint32_t Used = sizeof(Record);
};

} // namespace ppprofiler::rt

#endif
