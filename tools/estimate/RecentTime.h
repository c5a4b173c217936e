// What a process's history says of its threads: the evidence for the times of a
// span, the paths that the size cap has cost, and the model's ThreadHistory.

#ifndef PPPROFILER_ESTIMATE_RECENTTIME_H
#define PPPROFILER_ESTIMATE_RECENTTIME_H

#include "estimate/LockRecords.h"
#include "format/History.h"
#include "format/TimeEvidence.h"
#include <map>

namespace ppprofiler {

class RecentTime {
public:
  /// Reads the entries of Span. The paths that they spell out become nodes of
  /// the threads' trees.
  RecentTime(const ProcessInput &In, const BlockTable &Blocks,
             const NodePlaces &Places, TimeSpan Span);

  /// For each thread, the span as one interval that no timed call owns.
  std::vector<ThreadEvidence> evidence() const;

  /// Divides what was seen below the unknown callers among the paths that the
  /// history has for it. The history must cover all of Evidence.
  void restorePaths(llvm::MutableArrayRef<ThreadEvidence> Evidence) const;

  /// Fills Process::LockWaits with the span's. Their number is not known.
  void readLockWaits() const;

  /// Gives the threads their History. The instances are those that have ended
  /// in OfInstances, which may reach further back.
  void keep(const CountReader &Counts, TimeSpan OfInstances) const;

private:
  struct Seen {
    uint64_t AtNs;
    uint64_t Ns;
    const format::TimeRecord *Record;
    /// RootNode unless the path was spelled out.
    NodeId Spelled;
    format::HistoryKind Kind;

    bool isWhole() const { return Kind >= format::HistoryKind::LongSystem; }
    bool isWait() const {
      return Kind == format::HistoryKind::Wait ||
             Kind == format::HistoryKind::LongWait;
    }
    TimeSpan extent() const { return {lessOrZero(AtNs, Ns), AtNs}; }
    uint64_t nsIn(TimeSpan Some) const {
      if (isWhole())
        return Some.overlapNs(extent());
      return Some.holds(AtNs) ? Ns : 0;
    }
  };

  struct LockedFor {
    uint64_t Ns = 0;
    uint64_t LongestNs = 0;
  };

  struct OfThread {
    /// Those outside the span too.
    std::vector<TimeSpan> LongWaits;
    /// The rest has only what reaches into it.
    std::vector<Seen> Sightings;
    std::vector<Stretch> Stretches;
    std::vector<std::pair<uint64_t, uint64_t>> HeapSizes;
    /// By the id of a LockWaitRecord.
    std::map<format::Id, LockedFor> LockWaits;
    llvm::DenseMap<std::pair<NodeId, Label>, NodeId> SpelledNodes;
  };

  /// Null for a record that is not there, or is another thread's.
  const format::TimeRecord *timeRecordOf(uint32_t Thread, format::Id Id) const;
  void add(uint32_t Thread, const HistoryEntry &Entry);
  void addOpenEnd(uint32_t Thread);
  NodeId nodeOf(uint32_t Thread, llvm::ArrayRef<format::Id> Path);
  Position positionOf(const Seen &One) const;
  format::ThreadClocks clocksIn(const OfThread &Own, const Stretch &Part) const;
  SiteId spotOf(const CountReader &Counts, uint32_t Thread,
                const Position &At) const;
  SlowInstance explain(const format::SlowInstanceRecord &Record,
                       NodePlace Where, const CountReader &Counts,
                       const LockReader &Locks) const;
  /// With no figures; none if there is no such record of that thread.
  std::optional<LockWait> lockWaitOf(const LockReader &Locks, uint32_t Thread,
                                     format::Id Id) const;

  const ProcessInput &In;
  const BlockTable &Blocks;
  const NodePlaces &Places;
  LibraryTable Libraries;
  TimeSpan Span;
  IdMap<const format::TimeRecord *> Times;
  IdMap<const format::LockWaitRecord *> LockWaits;
  std::vector<OfThread> Threads;
};

} // namespace ppprofiler

#endif
