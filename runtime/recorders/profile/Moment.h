// One event of a thread: an entry, an exit, or both, of functions or a region.

#ifndef PPPROFILER_RECORDERS_PROFILE_MOMENT_H
#define PPPROFILER_RECORDERS_PROFILE_MOMENT_H

#include "core/Locks.h"
#include "time/Intervals.h"

namespace ppprofiler::rt {

/// It reads the clock only if a timed node is involved, and its slower parts
/// are charged to no function.
class Moment {
public:
  /// Before is where the thread has been until now.
  Moment(TimeThread &Self, Node &Before) : Self(Self), Before(Before) {}
  ~Moment() {
    if (Now)
      finish();
  }

  /// Whether it has begun or finished a timed call.
  bool isTimed() const { return IsTimed; }

  /// Holding signals takes two system calls, so it lasts for the whole event.
  template <typename Action> void change(Action Make) {
    if (holdSignals())
      Make();
  }

  /// Ends the calls of the scopes from From out to Kept.
  void leave(Block &Own, uint32_t From, uint32_t Kept);
  /// Begins the calls of those from Kept in to To.
  void open(Block &Own, uint32_t Kept, uint32_t To);

  void beginRegion(Block &Inside);
  /// Gives the block around the region.
  Block &endRegion(Block &Inside);

  /// Counts the event. Null if that is not possible. A call from a fiber that
  /// has moved corrects From.
  Edge *count(Spot &From, const Probe &Seen, uintptr_t ReturnAddress);

  /// For an edge whose nodes are all hot. Returns whether the runtime has no
  /// more to learn from it.
  bool settle(Edge &Hot, Spot From, const abi::Event &What, bool Opens);

private:
  /// The first call closes the thread's interval, and begins the Accounting.
  uint64_t time();
  bool holdSignals();
  void finish();

  template <typename Guard> union Deferred {
    Deferred() {}
    ~Deferred() {}
    Guard Made;
  };

  TimeThread &Self;
  Node &Before;
  uint64_t Now = 0;
  bool IsTimed = false;
  bool HoldsSignals = false;
  Deferred<Accounting> Scope;
  Deferred<Uninterrupted> Signals;
};

} // namespace ppprofiler::rt

#endif
