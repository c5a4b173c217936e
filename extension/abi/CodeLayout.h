// The description of one machine function: what is inlined into it, where it
// counts, and what its counters mean. The extension writes it into the object,
// and the runtime copies its details into the profile for the reader. Objects
// and profiles outlive their toolchain, so nothing here may change.

#ifndef PPPROFILER_EXTENSION_ABI_CODELAYOUT_H
#define PPPROFILER_EXTENSION_ABI_CODELAYOUT_H

#include <stdint.h>

namespace ppprofiler::abi2 {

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
  uint32_t Reserved;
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
  /// An indirect call of flat code, whose Target holds another address than the
  /// argument.
  NewTarget,
};

/// A request's Number has the Request in these bits. Above them, a request
/// about a lock, and the end of a wait in flat code, have the index of their
/// site in the details.
inline constexpr unsigned RequestBits = 8;

enum EventFlag : uint8_t {
  /// The function leaves in order to jump to another.
  EventJumps = 1U << 0,
  /// An entry that calls out from the top of its function. Otherwise the call
  /// is with the rare code, at the bottom.
  EventAtTop = 1U << 1,
  /// The function's last event, be it by a return, a jump or an exception.
  EventEnds = 1U << 2,
};

/// A scope's number, above one bit that is set where it is left.
using Step = uint32_t;

/// A point where scopes are entered and left at once. Its Steps follow it.
struct Event {
  /// How many bytes before this its Layout is.
  uint32_t LayoutDistance;
  EventKind Kind;
  uint8_t Flags;
  uint16_t StepCount;
  /// For an entry, the function's key or cell; for Steps, their slot; for a
  /// NewTarget, the first counter of the call's targets; else the request.
  uint32_t Number;
  /// The scope that is open before it.
  uint32_t From;
};

static_assert(sizeof(Layout) == 40 && sizeof(Scope) == 16 &&
                  sizeof(Event) == 16,
              "released objects rely on these layouts");

// The details are LEB128 numbers in lists. A list is its length, the number of
// fields in an item, and the items. Readers skip fields and lists that they do
// not know. A text is an index into the details' own texts, plus one; 0 is
// none. Only weights are signed.
//
//   sites    slot, slots, scope, SiteFlags, callee (text), file (text), line,
//            calls (Source), bytes (Source), bytes a call, work a call,
//            work a byte, the callee's Scope::Unit
//   loops    scope, file (text), line, iterations (Source)
//   weights  Source, scope, work for each count
//   aliases  another symbol of the function (text)
//   entries  scope, Source; only flat code has them
//
// In flat code, every call by name has its callee and its count, and the slot
// of an indirect call is the first counter of its targets.

/// Work is in this fraction of an instruction.
inline constexpr unsigned WorkScale = 256;

enum SiteFlag : uint32_t {
  /// The callee is named, and may have no probes. Only such a site has the
  /// fields from calls on; the edges from its slots count the others.
  SiteMayBeLibrary = 1U << 0,
  SiteIndirect = 1U << 1,
  /// Its bytes are those that it asks the allocator for. Otherwise they are
  /// copied, set or compared.
  SiteAllocates = 1U << 2,
  /// The callee enters the kernel on every call.
  SiteEntersKernel = 1U << 3,
  /// How often it is called may depend on timing: it waits, polls or yields.
  SiteMayWait = 1U << 4,
  /// The time for which it blocks is measured.
  SiteMayBlock = 1U << 5,
};

/// Where a count is: a SourceKind in the low two bits, and an index above.
using Source = uint32_t;

enum class SourceKind : uint32_t {
  None,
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

} // namespace ppprofiler::abi2

#endif
