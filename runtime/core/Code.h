// The runtime's copy of what an object says about one machine function. Equal
// layouts are one Code, whichever module they are in, so it outlives a library
// that is unloaded.

#ifndef PPPROFILER_CORE_CODE_H
#define PPPROFILER_CORE_CODE_H

#include "Catalog.h"
#include "abi/ProbeAbi2.h"

namespace ppprofiler::rt {

/// What is around scope 0.
inline constexpr uint32_t NoScope = UINT32_MAX;

struct CodeScope {
  /// Null for scope 0 of a function that is not in the profile.
  Function *Subject;
  uint32_t Parent;
};

struct SharedText;

/// Its key is its layout's hash. Only the last five fields ever change.
struct Code : PairKey {
  CodeScope *Scopes;
  /// The runtime's own slot comes last. It stands for EntryScope.
  abi2::SlotInfo *Slots;
  uint32_t ScopeCount;
  /// Without the runtime's own.
  uint32_t SlotCount;
  uint32_t CounterCount;
  /// The scope that is open after the entry; NoScope if that is the exit too.
  uint32_t EntryScope;
  bool HasFramePointer;
  /// Its probes store the thread's position.
  bool MovesPosition;
  /// It has a tail call that depends on KeepsFrame.
  bool MayJump;
  /// It stands for a probe of ABI 1, which counts only calls.
  bool IsOfAbi1;
  bool CallsOutAtTop;
  /// It has only counters, and keeps no path.
  bool IsFlat;
  Module *Home;
  Bytes Details;
  SharedText **Texts;
  uint32_t TextCount;

  /// These two belong to the recording of this generation.
  uint32_t Generation;
  format::Id Id;
  /// Where its entry last called out, and the machine function around that.
  uintptr_t EntryAddress;
  uintptr_t Start;
  /// Catalog::Loads at that time.
  uint32_t PlacedAfter;

  /// What a call of it enters first; null if that is nothing.
  Function *ownFunction() const {
    if (Scopes[0].Subject || ScopeCount == 1)
      return Scopes[0].Subject;
    // Its recursion may have become a loop.
    return Scopes[1].Subject->Flags & format::FunctionInlined
               ? nullptr
               : Scopes[1].Subject;
  }
  uint32_t scopeOf(uint32_t Slot) const {
    return abi2::scopeOfSlot(Slots[Slot]);
  }
};

inline const abi2::Layout &layoutOf(const abi2::Event &What) {
  return *pointerAt<const abi2::Layout>(addressOf(&What) - What.LayoutDistance);
}

inline const abi2::Step *stepsOf(const abi2::Event &What) {
  return reinterpret_cast<const abi2::Step *>(&What + 1);
}
constexpr bool leaves(abi2::Step Each) { return Each & 1; }
constexpr uint32_t scopeOfStep(abi2::Step Each) { return Each >> 1; }

inline abi2::Slot &slotOf(abi2::BlockHeader &Block, uint32_t Index) {
  return reinterpret_cast<abi2::Slot *>(&Block + 1)[Index];
}

inline abi::Request requestOf(const abi2::Event &What) {
  return static_cast<abi::Request>(What.Number &
                                   ((1U << abi2::RequestBits) - 1));
}

/// Where a flat block's indirect call with that slot looks for Address.
inline abi2::Target &targetIn(void *Block, uint32_t Slot, uintptr_t Address) {
  return *pointerAt<abi2::Target>(addressOf(Block) -
                                  (Slot + uintptr_t{abi2::CountersOfTargets}) *
                                      sizeof(uint64_t) +
                                  (Address & abi2::TargetBits));
}

/// Null if Layout has yet to go through addCode.
inline Code *knownCode(const Catalog &Known, const abi2::Layout &Layout) {
  return Known.Codes.find<Code>(Layout.Hash, 0);
}

/// Whether the machine function at Start is known to hold Running. It may hold
/// several, as link-time optimisation inlines functions with their probes.
bool isPlacedAt(const Catalog &Known, const Code &Running, uintptr_t Start);
/// The outermost of those; null if none has been entered.
const Code *codeAt(const Catalog &Known, uintptr_t Start);

// These need the ProcessLock. Null or false means that there is no room.

Code *addCode(Process &P, const abi2::Layout &Layout);
/// A zeroed Code with room for its scopes and slots.
Code *allocateCode(Process &P, uint32_t ScopeCount, uint32_t SlotCount);
/// Derives the rest, once the scopes and the object's slots are filled in.
void completeCode(Code &Made, const abi2::Event &Entry);

/// Learns where Running is from an address in it.
void notePlace(Process &P, Code &Running, uintptr_t EntryAddress);

/// Writes what its counters mean into this recording, if that has not been
/// done.
bool recordLayout(Process &P, Code &Running);

} // namespace ppprofiler::rt

#endif
