// The counters of flat code: one block for each machine function in each
// thread.

#ifndef PPPROFILER_RECORDERS_PROFILE_FLAT_FLATRECORDER_H
#define PPPROFILER_RECORDERS_PROFILE_FLAT_FLATRECORDER_H

#include "RegionCounts.h"
#include "recorders/profile/paths/PathRecorder.h"

namespace ppprofiler::rt {

struct TargetKey {
  /// The end of the counters of the caller's block.
  const void *Counters;
  /// That of the call's targets.
  uint64_t FirstCounter;
  uintptr_t Address;
};

/// The calls from an indirect call site to one address.
struct TargetEdge : TargetKey {
  /// Null once other code has been loaded at the address.
  format::TargetRecord *Record;
  /// The module that was there, if any, and its bias then.
  const Module *Home;
  uintptr_t Bias;
  /// Of the same block.
  TargetEdge *Older;
  /// Counting is all that a call needs.
  bool IsSettled;
  /// Its calls when the thread's counts were last given to a region.
  uint64_t Divided = 0;
};

struct FlatBlock : CodeKey {
  uint64_t *End;
  format::CountersRecord *Record;
  FlatBlock *Older;
  TargetEdge *NewestTarget;
  /// This process, or one that it was forked from, has made the same counters
  /// a block of its own.
  bool IsInherited;
  /// Its counts when the thread's were last given to a region, if ever.
  uint64_t *Divided = nullptr;

  uint64_t *counters() const { return End - Running->CounterCount; }
};

struct FlatThread : PathThread {
  Map<CodeKey, FlatBlock> FlatBlocks;
  Map<TargetKey, TargetEdge> Targets;
  /// Other threads walk the list, so a block is whole before it is linked.
  FlatBlock *NewestFlat;
  /// The last target that led to no known function, as its first call is next.
  TargetEdge *Unnamed;
  RegionCounts ByRegion;
};

/// In a forked child, for a function that may have been running at the fork,
/// and so counts where its parent did. Needs the ProcessLock.
void inheritCounters(FlatThread &Self, Code &Running);

class FlatRecorder : public PathRecorder {
public:
  void pause(Process &P) override;
  void unpause(Process &P) override;
  void reset(Process &P) override;
  void noteLoad(Process &P, const Module &Loaded) override;
  void flush(Process &P) override;
  void *enterFlat(Thread &Any, const Probe &Seen) override;
  void countTarget(Thread &Any, const Probe &Seen, void *Given,
                   uintptr_t Address) override;

protected:
  ~FlatRecorder() = default;
};

} // namespace ppprofiler::rt

#endif
