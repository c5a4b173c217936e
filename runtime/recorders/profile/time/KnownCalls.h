// Remembers the record of a library call, so that the next one from the same
// path needs no walk of the stack, and a reader can tell where a thread sleeps.
//
// Where all code keeps its path, the position tells the path. With flat code
// the stack must also hold the same return addresses, which is quick to check.

#ifndef PPPROFILER_RECORDERS_PROFILE_TIME_KNOWNCALLS_H
#define PPPROFILER_RECORDERS_PROFILE_TIME_KNOWNCALLS_H

#include "layout/TimeRecords.h"
#include "recorders/profile/paths/CallTree.h"

namespace ppprofiler::rt {

struct Location;

/// The words of a stack that hold its innermost return addresses.
class ReturnAddresses {
public:
  ReturnAddresses(uintptr_t Lowest, const uintptr_t **Words, unsigned Room)
      : Lowest(Lowest), Words(Words), Room(Room) {}

  /// Zero for a frame whose address is in no such word. A word that is lower
  /// than the last, or far above it and not below OwnStackEnd, is on another
  /// stack, which may be gone by the next call. The list ends there.
  void add(uintptr_t Word, uintptr_t OwnStackEnd = 0) {
    constexpr uintptr_t LargestFrame = 128 << 10;
    SkipsFrames |= Count && !Word;
    if (!Word || (!Count && Word < Lowest))
      return;
    uintptr_t Last = Count ? addressOf(Words[Count - 1]) : Lowest;
    HasEnded |= Count == Room || Word < Last ||
                (Word - Last > LargestFrame && Word >= OwnStackEnd);
    if (!HasEnded)
      Words[Count++] = pointerAt<const uintptr_t>(Word);
  }

  /// Called from the outermost frame inwards once the list is complete: the
  /// frames of the words from Index on have led to Where.
  virtual void reach(unsigned /*Index*/, const Location & /*Where*/) {}

  /// Those below this address belong to the walk itself.
  uintptr_t Lowest;
  const uintptr_t **Words;
  unsigned Room;
  unsigned Count = 0;
  bool HasEnded = false;
  bool SkipsFrames = false;
};

struct CallKey {
  const abi::Slot *Position;
  const Node *Owner;
  /// Zero if the call's site tells of it.
  uintptr_t Callee;
  /// The runtime's stack pointer; zero with no flat code.
  uintptr_t StackDepth;
};

/// All zero bytes is none.
class KnownCalls {
public:
  /// Null if the call is unknown.
  format::TimeRecord *find(const CallKey &Key) const;
  /// False once a thread has so many stacks that more are not worth their
  /// memory.
  bool hasRoomFor(const CallKey &Key) const;
  /// Call it while Uninterrupted, with the stack as it was walked.
  void add(PathThread &Self, const CallKey &Key, const ReturnAddresses &Returns,
           format::TimeRecord &Record);

private:
  struct Stack;
  struct Alike : CallKey {
    Stack *Newest;
    uint32_t Count;
  };

  Map<CallKey, Alike> Calls;
  uint32_t StackCount;
};

} // namespace ppprofiler::rt

#endif
