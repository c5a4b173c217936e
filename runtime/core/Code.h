// The runtime's copy of what an object says about one machine function. Equal
// layouts are one Code, whichever module they are in, so it outlives a library
// that is unloaded.

#ifndef PPPROFILER_CORE_CODE_H
#define PPPROFILER_CORE_CODE_H

#include "Catalog.h"
#include "abi/ProbeAbi.h"

namespace ppprofiler::rt {

/// What is around scope 0.
inline constexpr uint32_t NoScope = UINT32_MAX;

struct CodeScope {
  /// Null for scope 0 of a function that is not in the profile.
  Function *Subject;
  uint32_t Parent;
};

/// A name or a file that layouts share.
struct SharedText : TextKey {
  Bytes Contents;
  /// These two belong to the recording of this generation.
  uint32_t Generation;
  format::Id Id;
};

struct CodePlaces;

/// Whether a function goes on after its thread has run on another stack, as a
/// fiber does. It may then be on another thread.
enum class Resumption : uint8_t {
  NeverSeen,
  /// It makes a request each time.
  Told,
  /// It has been seen to, with no request.
  Untold,
};

/// The fields from Generation on change, under the ProcessLock.
struct Code : LayoutKey {
  CodeScope *Scopes;
  /// The runtime's own slot comes last. It stands for EntryScope.
  abi::SlotInfo *Slots;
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
  /// Null until a sample needs them: see Places.h.
  const CodePlaces *Places;
  /// Threads race on this one.
  Resumption Resumes;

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
    return abi::scopeOfSlot(Slots[Slot]);
  }
};

inline const abi::Layout &layoutOf(const abi::Event &What) {
  return *pointerAt<const abi::Layout>(addressOf(&What) - What.LayoutDistance);
}

inline const abi::Step *stepsOf(const abi::Event &What) {
  return reinterpret_cast<const abi::Step *>(&What + 1);
}
constexpr bool leaves(abi::Step Each) { return Each & 1; }
constexpr uint32_t scopeOfStep(abi::Step Each) { return Each >> 1; }

inline abi::Slot &slotOf(abi::BlockHeader &Block, uint32_t Index) {
  return reinterpret_cast<abi::Slot *>(&Block + 1)[Index];
}

/// Those that a flat block's indirect call with that slot remembers.
inline abi::Target *targetsIn(void *Block, uint32_t Slot) {
  return pointerAt<abi::Target>(addressOf(Block) -
                                (Slot + uintptr_t{abi::CountersOfTargets}) *
                                    sizeof(uint64_t));
}

/// Null if Layout has yet to go through addCode.
inline Code *knownCode(const Catalog &Known, const abi::Layout &Layout) {
  return Known.Codes.find({Layout.Hash});
}

/// Whether the machine function at Start is known to hold Running. It may hold
/// several, as link-time optimisation inlines functions with their probes.
bool isPlacedAt(const Catalog &Known, const Code &Running, uintptr_t Start);
/// The outermost of those; null if none has been entered.
Code *codeAt(const Catalog &Known, uintptr_t Start);
/// The same, but never that of a module whose place another has taken.
Code *loadedCodeAt(const Process &P, uintptr_t Start);
/// The flat code of the function with that symbol; null if none has been
/// entered.
Code *flatCodeOf(const Catalog &Known, const SymbolKey &Name);

// These need the ProcessLock. Null or false means that there is no room.

Code *addCode(Process &P, const abi::Layout &Layout);

/// Learns where Running is, from its entry and the address of that in the code.
void notePlace(Process &P, Code &Running, const abi::Event &Entry,
               uintptr_t EntryAddress);

/// Writes what its counters mean into this recording, if that has not been
/// done.
bool recordLayout(Process &P, Code &Running);

} // namespace ppprofiler::rt

#endif
