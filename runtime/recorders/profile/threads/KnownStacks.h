// Finds the call point of a stack with flat frames without unwinding it again.
//
// A recursive program has more distinct stacks than could be listed. So an
// unwound stack teaches two smaller things: how far each return address lies
// from the next, and where on the path each frame leads from the one outside
// it. The first lets `find` hop outwards over the return addresses, and the
// second takes it back inwards to the point.

#ifndef PPPROFILER_RECORDERS_PROFILE_THREADS_KNOWNSTACKS_H
#define PPPROFILER_RECORDERS_PROFILE_THREADS_KNOWNSTACKS_H

#include "recorders/profile/time/TimeRecorder.h"

namespace ppprofiler::rt {

struct CallPoint;

/// One thread's. All zero bytes is none.
class KnownStacks {
public:
  /// Depth is the address of a variable in the frame that asks. Null if the
  /// stack must be unwound.
  CallPoint *find(const abi::Slot *Position, uintptr_t Depth);

  class Lesson;

private:
  struct FrameKey {
    uintptr_t Return;
    /// Zero, or where that address is stored if the frame's size varies.
    uintptr_t Word;
  };
  struct KnownFrame : FrameKey {
    /// In words, to the next return address outwards; 0 if there is none.
    uint32_t Distance;
    bool Varies;
    KnownFrame *LatestCaller;
  };

  struct DepthKey {
    uintptr_t Depth;
  };
  /// The words that may be read when the stack is this deep.
  struct Extent : DepthKey {
    const uintptr_t *Innermost;
    const uintptr_t *Outermost;
    KnownFrame *LatestCaller;
  };

  struct Step;
  /// Where the frames so far have led. Before the first frame, In is the
  /// thread's position, and Place the address of the outermost word.
  struct StageKey {
    const void *In;
    const Code *Running;
    uintptr_t Place;
    const KnownFrame *Last;
  };
  struct Stage : StageKey {
    /// Set if a stack has ended here.
    CallPoint *Point;
    const Step *Latest;
  };

  struct StepKey {
    const Stage *From;
    const KnownFrame *Inner;
  };
  struct Step : StepKey {
    Stage *To;
  };

  Map<FrameKey, KnownFrame> Frames;
  Map<DepthKey, Extent> Extents;
  Map<StageKey, Stage> Stages;
  Map<StepKey, Step> Steps;
  /// Two lists of Room entries: for `find`, and for a lesson.
  const KnownFrame **Found;
  const uintptr_t **Words;
  uint32_t Room;
  /// Tells `find` that a signal handler has used its list meanwhile.
  uint32_t Searches;
};

/// Learns from one unwinding, which must be Uninterrupted.
class KnownStacks::Lesson final : public ReturnAddresses {
public:
  /// Entries counts what all threads have learnt, to bound their memory.
  Lesson(KnownStacks &Known, PathThread &Self, const abi::Slot *Position,
         uintptr_t Depth, uint32_t &Entries);

  void reach(unsigned Index, const Location &Where) override;
  /// Point is where the whole stack has led; null if there is none.
  void finish(CallPoint *Point);

private:
  template <typename Key, typename Entry>
  Entry *findOrAdd(Map<Key, Entry> &Table, const Key &Wanted);
  const KnownFrame *learnFrame(unsigned Index);
  void grow();

  KnownStacks &Known;
  PathThread &Self;
  const abi::Slot *Position;
  uint32_t &Entries;
  /// How many of the outermost words have been followed, and to where.
  unsigned Followed = 0;
  Stage *Reached = nullptr;
};

} // namespace ppprofiler::rt

#endif
