// The description of one machine function: what is inlined into it, where it
// counts, and what its counters mean. The extension writes it into the object,
// and the runtime copies its details into the profile for the reader.

#ifndef PPPROFILER_EXTENSION_ABI_CODELAYOUT_H
#define PPPROFILER_EXTENSION_ABI_CODELAYOUT_H

#include "abi/Request.h"

namespace ppprofiler::abi {

/// A distance in bytes from the field that holds it, which needs no relocation.
using Relative = int32_t;

enum LayoutFlag : uint32_t {
  /// Scope 0 is no function of the profile, and stands for the caller.
  LayoutAnonymous = 1U << 0,
  /// The frame pointer register holds the function's frame address.
  LayoutHasFrame = 1U << 1,
  /// It has a tail call that depends on KeepsFrame.
  LayoutMayJump = 1U << 2,
  /// It has only counters, and keeps no path.
  LayoutFlat = 1U << 3,
};

/// It is followed by its Scopes, a SlotInfo for each slot, its Events and its
/// details. Then, at TextsOffset, comes a Relative to each of its texts: the
/// symbol and the file of each scope, and after those the details' own.
struct Layout {
  /// Equal hashes mean equal layouts and texts, here and in the functions that
  /// this one hands a slot.
  uint64_t Hash;
  uint32_t Flags;
  uint32_t ScopeCount;
  uint32_t SlotCount;
  uint32_t CounterCount;
  uint32_t DetailsOffset;
  uint32_t TextsOffset;
  uint32_t TextCount;
  /// See Label.
  uint32_t PlaceCount;
};

/// The code from Address up to the next label is one place of a Layout: see the
/// details. Inline assembly puts each label into the layout's own section,
/// where they come to lie directly before it. Nothing counts them, as the code
/// generator may copy or drop any: they begin after the first Mark that names
/// no place.
struct Label {
  Relative Address;
  /// The place's number plus the layout's Hash, modulo 2^32.
  uint32_t Mark;
};

/// The function itself, which is scope 0, or a copy of one that is inlined into
/// it. Parent is a lower number.
struct Scope {
  uint32_t Parent;
  uint32_t Line;
  /// Tells apart static functions of one name.
  uint64_t Unit;
};

enum class SlotKind : uint32_t {
  /// That of an Event. As a position, it stands for the scope that is open
  /// after the event.
  Event,
  /// Of a call whose callee finds the slot through the thread's position.
  Call,
  /// The same, for a call that may be a jump.
  TailCall,
  /// Of a call that hands the slot to its callee, which checks no key.
  DirectCall,
};

/// The slot's scope, above SlotIndirect and two bits of SlotKind.
using SlotInfo = uint32_t;

/// Its call goes through a pointer, so it may have many callees.
inline constexpr SlotInfo SlotIndirect = 4;

constexpr SlotInfo makeSlotInfo(uint32_t Scope, SlotKind Kind) {
  return Scope << 3 | static_cast<uint32_t>(Kind);
}
constexpr uint32_t scopeOfSlot(SlotInfo Info) { return Info >> 3; }
constexpr SlotKind kindOfSlot(SlotInfo Info) {
  return static_cast<SlotKind>(Info & 3);
}

enum class EventKind : uint8_t {
  /// The function's first event. Its slot is the thread's position.
  Entry,
  /// The same for a function that is handed its slot.
  DirectEntry,
  /// Entries and exits inside the function, its own exit among them.
  Steps,
  Request,
  /// The first event of flat code, whose cell was empty.
  FlatEntry,
  /// An indirect call of flat code, none of whose Targets has the argument for
  /// its address.
  NewTarget,
};

enum EventFlag : uint8_t {
  /// The function leaves in order to jump to another.
  EventJumps = 1U << 0,
  /// The function's last event, be it by a return, a jump or an exception.
  EventEnds = 1U << 1,
};

/// A scope's number, above one bit that is set where it is left.
using Step = uint32_t;

struct RequestAtSite {
  Request What : 8;
  /// The index in the details of the call that it is about, for a request about
  /// a lock or a call's time.
  uint32_t Site : 24;
};

/// A point where scopes are entered and left at once. Its Steps follow it.
struct Event {
  /// How many bytes before this its Layout is.
  uint32_t LayoutDistance;
  EventKind Kind;
  uint8_t Flags;
  uint16_t StepCount;
  /// Kind says which of these it has. A DirectEntry has none.
  union {
    /// Entry: the function's key, which the slot must not refuse.
    uint32_t Key;
    /// Steps: the index of their slot.
    uint32_t Slot;
    /// FlatEntry: the function's cell in its unit's row.
    uint32_t Cell;
    /// NewTarget: the first counter of the call's targets.
    uint32_t FirstCounter;
    /// Request.
    RequestAtSite Told;
  };
  /// The scope that is open before it.
  uint32_t From;
};

// The details go into the profile as they are, so runtime/layout/Details.h
// states their encoding. The extension includes nothing from outside itself, so
// it repeats the values, and the runtime checks that the two agree.

/// Work is in this fraction of an instruction, and a piece's size in the next.
inline constexpr unsigned WorkScale = 256;
inline constexpr unsigned SizeScale = 4;

enum SiteFlag : uint32_t {
  SiteMayBeLibrary = 1U << 0,
  SiteIndirect = 1U << 1,
  SiteAllocates = 1U << 2,
  SiteEntersKernel = 1U << 3,
  SiteMayWait = 1U << 4,
  SiteMayBlock = 1U << 5,
  SiteMayJump = 1U << 6,
  SiteReadsClock = 1U << 12,
  SiteSynchronizes = 1U << 13,
};

/// The place of the function's probes. Its sites follow, and then its lines.
inline constexpr uint32_t PlaceOfProbes = 0;
constexpr uint32_t placeOfSite(uint32_t Site) { return 1 + Site; }

/// Where a count is: a SourceKind in the low two bits, and an index above.
using Source = uint32_t;

/// A count that is always zero, or is not known.
inline constexpr Source NoSource = 0;

enum class SourceKind : uint32_t {
  /// One of the details' sums, which are numbered from 1.
  Sum,
  /// The calls of the function.
  Entries,
  /// The direct edges from that slot.
  Slot,
  Counter,
};

constexpr Source makeSource(SourceKind Kind, uint32_t Index = 0) {
  return Index << 2 | static_cast<uint32_t>(Kind);
}
constexpr SourceKind kindOfSource(Source From) {
  return static_cast<SourceKind>(From & 3);
}
constexpr uint32_t indexOfSource(Source From) { return From >> 2; }

} // namespace ppprofiler::abi

#endif
