// The profile file, written through one shared mapping. That outlives a crash,
// and needs no descriptor, directory or privilege once it is made.

#ifndef PPPROFILER_PROCESS_RECORDFILE_H
#define PPPROFILER_PROCESS_RECORDFILE_H

#include "Warning.h"
#include "layout/FileFormat.h"
#include "platform/Syscall.h"

namespace ppprofiler::rt {

/// All zero bytes is a closed file. Changes need the ProcessLock.
class RecordFile {
public:
  /// Takes over the descriptor of the empty output file.
  bool open(long Descriptor, uint64_t WantedCapacity);
  bool openInMemory(uint64_t WantedCapacity);

  /// Zeroed space at the end; null if there is none.
  char *allocate(uint64_t Size, uint64_t Alignment = format::RecordAlignment);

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

  uint64_t size() const { return header().Size; }
  char *start() const { return Start; }

private:
  format::FileHeader &header() const {
    return *reinterpret_cast<format::FileHeader *>(Start);
  }
  void writeHeader();
  long populate(uint64_t End);
  long resize(uint64_t NewLength);

  char *Start;
  uint64_t Capacity;
  /// The file's length, hole included.
  uint64_t Length;
  /// Up to here the disk has blocks, so that a store cannot fault.
  uint64_t Populated;
  FileIdentity Identity;
  bool IsLimited;
  bool IsExhausted;
};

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
      Made->Header.Size = Size;
    __atomic_thread_fence(__ATOMIC_RELEASE);
  }

  explicit operator bool() const { return Made != nullptr; }
  Record *operator->() const { return Made; }

  format::Span append(Bytes Data) {
    format::Span Place = {Used, static_cast<uint32_t>(Data.Size)};
    copyBytes(reinterpret_cast<char *>(Made) + Used, Data.Data, Data.Size);
    Used += Place.Size;
    return Place;
  }

  Record *publish(format::Tag Kind) {
    __atomic_store(&Made->Header.Kind, &Kind, __ATOMIC_RELEASE);
    return Made;
  }

private:
  Record *Made;
  uint32_t Used = sizeof(Record);
};

} // namespace ppprofiler::rt

#endif
