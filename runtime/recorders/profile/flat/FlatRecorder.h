// The counters of flat code: one block for each machine function in each
// thread.

#ifndef PPPROFILER_RECORDERS_PROFILE_FLAT_FLATRECORDER_H
#define PPPROFILER_RECORDERS_PROFILE_FLAT_FLATRECORDER_H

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
  format::TargetRecord *Record;
  /// Of the same block.
  TargetEdge *Older;
  /// Counting is all that a call needs.
  bool IsSettled;
};

struct FlatBlock : CodeKey {
  uint64_t *End;
  format::CountersRecord *Record;
  FlatBlock *Older;
  TargetEdge *NewestTarget;

  uint64_t *counters() const { return End - Running->CounterCount; }
};

struct FlatThread : PathThread {
  Map<CodeKey, FlatBlock> FlatBlocks;
  Map<TargetKey, TargetEdge> Targets;
  /// It changes under the ProcessLock, as other threads walk the list.
  FlatBlock *NewestFlat;
  /// The last target that led to no known function, as its first call is next.
  TargetEdge *Unnamed;
};

class FlatRecorder : public PathRecorder {
public:
  void pause(Process &P) override;
  void unpause(Process &P) override;
  void reset(Process &P) override;
  bool beginThread(Thread &Any) override;
  void *enterFlat(Thread &Any, const Probe &Seen) override;
  void countTarget(Thread &Any, const Probe &Seen, void *Given,
                   uintptr_t Address) override;

protected:
  ~FlatRecorder() = default;
};

} // namespace ppprofiler::rt

#endif
