// The records of FileFormat.h that say when things happened: a bounded history
// of each thread's recent past, and the slowest instances of each region.
//
// The other records only add up. The history is a log of what was added to
// them, so a span of the run is read by the same rules as the whole. What lasts
// longer than the history's period has an entry of its own. Shorter events take
// turns to stand for one period each, by chances in proportion to their length.

#ifndef PPPROFILER_LAYOUT_HISTORYRECORDS_H
#define PPPROFILER_LAYOUT_HISTORYRECORDS_H

#include "FileFormat.h"

namespace ppprofiler::format {

/// What the values of an entry mean. Lengths are in microseconds.
enum class HistoryKind : uint8_t {
  // A TimeRecord's Id, and a sample of one of its times. With TimeLacksPath the
  // path follows: how many outer functions it shares with the last path of the
  // HistoryRecord, and then the Id of each other function, the outermost first.
  // 0 stands for unknown callers.
  User,
  System,
  Wait,
  Buffered,
  Fault,
  // The same for one call that was measured whole, and ended with the entry.
  LongSystem,
  LongWait,
  /// A LockWaitRecord's Id, the time that the entry stands for, and the length
  /// of the wait that has just ended, as far as that record has it.
  LockWait,
  /// The length of a stretch that ends with the entry, and then the three
  /// ThreadClocks of that stretch.
  Clocks,
  /// The bytes that the whole process holds on the heap.
  HeapSize,
};

inline constexpr unsigned HistoryKindBits = 4;

/// A run of one thread's entries, which follow the record. An entry is a row of
/// unsigned LEB128 numbers: the count of its values above its kind, the
/// microseconds since the last entry or StartNs, and the values.
///
/// Records are reused, the one that was closed first before the others. So file
/// order means nothing.
struct HistoryRecord {
  RecordHeader Header;
  Id Thread;
  /// The bytes of its entries.
  uint32_t Used;
  uint64_t StartNs;
  /// When it became full; 0 before that. If this is not later than the
  /// process's HistorySinceNs, the record may be half overwritten.
  uint64_t ClosedNs;
};

/// The time of one kind at one record, inside an instance of a region. The
/// kinds are those up to Fault, and LockWait.
struct InstancePart {
  Id Record;
  uint32_t Kind;
  uint64_t Ns;
};

inline constexpr unsigned MostInstanceParts = 64;

/// One slow instance of a region. A slower or a newer one overwrites it.
struct SlowInstanceRecord {
  RecordHeader Header;
  Id Node;
  uint32_t PartCount;
  uint64_t EndNs;
  uint64_t StartNs;
  ThreadClocks Clocks;
  InstancePart Parts[MostInstanceParts];
  /// Differs from EndNs in a copy that caught the record half written.
  uint64_t EndAgainNs;
};

} // namespace ppprofiler::format

#endif
