// The memory in which probes count, as it lies in the profile file. The reader
// finds it through a BlockRecord or a CountersRecord.
//
//   lower addresses                                      higher addresses
//   ... | counter 1 | counter 0 | BlockHeader | slot 0 | slot 1 | ...
//                               ^ where the record's Distance leads
//
// A counter is 64 bits. The block of flat code has only the counters.

#ifndef PPPROFILER_LAYOUT_BLOCKS_H
#define PPPROFILER_LAYOUT_BLOCKS_H

#include <stdint.h>

namespace ppprofiler::format {

/// Its words serve the running program, and mean nothing to a reader.
struct BlockHeader {
  uint64_t Private[2];
};

/// One call site's, or one event's, part of a block.
struct Slot {
  uint64_t Private;
  /// With the bit Unwatched, the other bits count the calls of the edge that
  /// owns the slot. Without it, they mean nothing.
  uint64_t Count;
};

inline constexpr uint64_t Unwatched = uint64_t{1} << 63;

/// In flat code, the counter of the function's calls.
inline constexpr unsigned EntryCounter = 0;

} // namespace ppprofiler::format

#endif
