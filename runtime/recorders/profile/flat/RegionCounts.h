// Flat code counts by function, whatever test it runs for. So where a test or a
// region with items begins or ends, what the thread has counted since the last
// such point is added to records of the region that was open. That reads all of
// the thread's counters, and changes none.

#ifndef PPPROFILER_RECORDERS_PROFILE_FLAT_REGIONCOUNTS_H
#define PPPROFILER_RECORDERS_PROFILE_FLAT_REGIONCOUNTS_H

#include "layout/TestRecords.h"
#include "support/Map.h"

namespace ppprofiler::rt {

struct FlatThread;

struct RegionPartKey {
  /// The CountersRecord or the TargetRecord.
  const void *Whole;
  /// The id of the region's node.
  uint64_t Region;
};

struct RegionPart : RegionPartKey {
  /// In its record.
  uint64_t *Counts;
};

using RegionCounts = Map<RegionPartKey, RegionPart>;

/// Region is 0 outside all. Call it while Uninterrupted.
void divideCounts(FlatThread &Self, format::Id Region);
/// For a reset, which holds the ProcessLock.
void forgetDividedCounts(FlatThread &Any);

} // namespace ppprofiler::rt

#endif
