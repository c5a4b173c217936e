// When a thread did what, as far back as its profile keeps that. Times are on
// its process's recording clock, and nodes are those of its own tree.

#ifndef PPPROFILER_MODEL_HISTORY_H
#define PPPROFILER_MODEL_HISTORY_H

#include "model/Profile.h"

namespace ppprofiler {

struct TimeSpan {
  uint64_t FromNs = 0;
  uint64_t ToNs = 0;

  uint64_t ns() const { return lessOrZero(ToNs, FromNs); }
  /// A moment at the border of two spans belongs to the earlier one.
  bool holds(uint64_t Ns) const { return FromNs < Ns && Ns <= ToNs; }
  uint64_t overlapNs(TimeSpan Other) const {
    return lessOrZero(std::min(ToNs, Other.ToNs),
                      std::max(FromNs, Other.FromNs));
  }
};

/// What the clocks say of a part of the thread's life.
struct Stretch {
  TimeSpan When;
  format::ThreadClocks Clocks;
};

/// A sample, or a long call of the C library.
struct Glimpse {
  uint64_t EndNs;
  /// The time that it stands for.
  uint64_t Ns;
  NodeId Node;
  /// Its spot, or NoSite.
  SiteId Site;
  bool IsWait;
  /// All of Ns lies right before EndNs.
  bool IsWhole;
};

/// One instance of a region.
struct SlowInstance {
  struct Part {
    NodeId Node;
    /// Its spot, or NoSite.
    SiteId Site;
    uint64_t CpuNs;
    uint64_t AsleepNs;
    bool IsSampled;
  };

  NodeId Region;
  TimeSpan When;
  /// They add up to its length.
  format::ThreadClocks Clocks;
  /// What they leave of the clocks could not be placed.
  std::vector<Part> Parts;
  std::vector<LockWait> LockWaits;

  uint64_t ns() const {
    return Clocks.RanNs + Clocks.BlockedNs + Clocks.RunnableNs;
  }
};

/// What one line on one path held on the heap, at each of its process's
/// HeapLooksNs.
struct HeldBytes {
  NodeId Node;
  /// Its spot, or NoSite.
  SiteId Site;
  llvm::SmallVector<uint64_t, format::HeapLooks + 1> Bytes;
};

/// The first three are in the order of time.
struct ThreadHistory {
  std::vector<Stretch> Stretches;
  std::vector<Glimpse> Glimpses;
  /// Moments, and the bytes that the whole process held then.
  std::vector<std::pair<uint64_t, uint64_t>> HeapSizes;
  std::vector<SlowInstance> Instances;
  std::vector<HeldBytes> HeapOwners;
};

} // namespace ppprofiler

#endif
