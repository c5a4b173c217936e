// Keeps the slowest instances of each region, with what was seen inside them.
//
// While a region is open, its thread adds each sample and each wait to a small
// table. Most instances then end, and the table is used again. One that is
// among its region's slowest of the run, or the slowest of the present ten
// seconds, is copied to the file.

#ifndef PPPROFILER_RECORDERS_PROFILE_TIME_INSTANCES_H
#define PPPROFILER_RECORDERS_PROFILE_TIME_INSTANCES_H

#include "layout/HistoryRecords.h"
#include "layout/TimeRecords.h"
#include "recorders/profile/paths/CallTree.h"

namespace ppprofiler::rt {

struct TimeThread;

struct OpenInstance {
  const Node *Region;
  uint64_t StartNs;
  format::ThreadClocks AtStart;
  uint32_t PartCount;
  uint32_t Evictions;
  format::InstancePart Parts[format::MostInstanceParts];
  /// What tells the parts of one kind apart.
  format::Id Keys[format::MostInstanceParts];

  void add(format::Id Key, format::InstancePart Part);
};

/// Those of one thread. All zero bytes is none.
class OpenInstances {
public:
  /// Ends the instances that a jump has left, and says whether begin needs a
  /// call of makeRoom first.
  bool needsRoomFor(const Node &Region);
  /// Call it while Uninterrupted.
  void makeRoom(TimeThread &Self);

  // Call these two with the thread's interval closed at Now.

  void begin(TimeThread &Self, const Node &Region, uint64_t Now);
  /// Null unless the instance is slow enough for keepInstance.
  const OpenInstance *end(TimeThread &Self, const Node &Region, uint64_t Now);

  void add(format::HistoryKind Kind, const format::TimeRecord &Record,
           uint64_t Ns);
  void addLockWait(format::Id Record, uint64_t Ns);

private:
  /// Regions inside so many others keep no instances.
  static constexpr unsigned MostNested = 8;

  OpenInstance *Levels[MostNested];
  uint32_t Depth;
};

struct RegionKey {
  const Function *Region;
};

/// The instances that one region has in the file.
struct KeptInstances : RegionKey {
  static constexpr unsigned OfWholeRun = 8;
  /// They cover as long as the history does.
  static constexpr unsigned Windows = 32;
  static constexpr uint64_t WindowNs = 10'000'000'000;

  struct Place {
    format::SlowInstanceRecord *Record;
    uint64_t Ns;
    uint64_t EndNs;
  };

  Place Slowest[OfWholeRun];
  Place ByWindow[Windows];
};

/// All zero bytes is none. It changes under the ProcessLock.
struct SlowInstances {
  Map<RegionKey, KeptInstances> ByRegion;
  uint64_t Bytes;
};

/// For what OpenInstances::end has just given. Call it while Uninterrupted.
void keepInstance(TimeThread &Self, const OpenInstance &Ended, uint64_t Now);

} // namespace ppprofiler::rt

#endif
