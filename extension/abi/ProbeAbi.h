// What instrumented objects and the runtime agree on. It is private to a
// release: any change to this folder needs a new Version, and a runtime serves
// no object of another. docs/internals.md explains the probe.
//
// A running function holds the address of a block, which is its own on its
// present call path. Its slots lie above that address, and its counters below.
// Memory that is all zeros is a valid block in which every slot is watched, so
// a forked child needs only fresh pages in place of its parent's.
//
// Flat code, which the light level makes, has only counters, and one block for
// each thread. The block's address is in a cell of the thread's own table.

#ifndef PPPROFILER_EXTENSION_ABI_PROBEABI_H
#define PPPROFILER_EXTENSION_ABI_PROBEABI_H

#include "abi/CodeLayout.h"
#include "abi/Request.h"
#include "abi/Version.h"

#include <stddef.h>

/// The section that holds each object's Unit. No symbol leads to it, so it is
/// found whatever has been done to the symbols. The name is the same in every
/// version, so that a runtime can tell the user of units that it cannot serve.
#define PPPROFILER_UNITS_SECTION "ppp2_units"
/// The same on Windows, where an image's sections have eight letters at most.
#define PPPROFILER_COFF_UNITS ".ppp2"

namespace ppprofiler::abi {

using Hook = void (*)(const char *Name);

/// One for each object file, which has either flat code or none. The runtime
/// fills in the fields before Build.
struct Unit {
  /// The offset from the thread pointer of a word that holds the address of the
  /// thread's position or, for flat code, the distance from Row to the thread's
  /// own. Zero: there may be no thread pointer. On Windows its upper half is a
  /// module's TLS index, and its lower an offset in that module's block.
  int64_t Gate;
  /// Has LLVM's preserve_most convention, and takes an Event as its nest
  /// argument; on AArch64, as an ordinary first one. Then come a context, a
  /// request's argument, and the address of the return address into the
  /// function that the event is in.
  ///
  /// The context of an Entry is that function's own return address, and that of
  /// a DirectEntry its slot, and that of a FlatEntry this unit; all return the
  /// block. Other events have the block as their context, and Steps return the
  /// block to go on with.
  void (*Handler)();
  /// With no Handler: the program's hooks, where the object cannot see them.
  Hook EnterHook;
  Hook ExitHook;
  /// The cells of flat code, in a table that stays empty.
  void **Row;
  /// Leads to a terminated text: the compiler and the flags that change code,
  /// with a space between each two. Zero if no frontend has told them.
  Relative Build;
  uint32_t Reserved;
  /// A block of this size serves any function of the object.
  uint32_t MostSlots;
  uint32_t MostCounters;
  /// How many flat functions it has.
  uint32_t Cells;
  /// Always UnitMagic. It is the last field in every version.
  uint32_t Magic;
};

/// The letters "ppp" and a digit.
constexpr uint32_t unitMagicOf(uint32_t AnyVersion) {
  return ('0' + AnyVersion) << 24 | 0x707070;
}
inline constexpr uint32_t UnitMagic = unitMagicOf(PPPROFILER_ABI_VERSION);

/// A key has 16 of its 32 bits set, and a slot holds the complement. So "no bit
/// in common" is equality, except that these two match every key and none.
inline constexpr unsigned KeyBits = 16;
inline constexpr uint32_t RefusesNoKey = 0;
inline constexpr uint32_t RefusesAllKeys = ~uint32_t{0};

/// While a slot's count lacks this bit the slot is watched: its number means
/// nothing, and each use goes to the Handler.
inline constexpr uint64_t Unwatched = uint64_t{1} << 63;

struct Slot {
  uint32_t RefusedKeys;
  /// From here to the block that the slot leads to; zero for none.
  Relative Callee;
  uint64_t Count;
};

/// It is followed by the slots. Counter I is the word at index -1 - I.
struct BlockHeader {
  /// The thread's position: the slot of the last call or event. It is read only
  /// at entry.
  Slot **Position;
  /// Nonzero: a tail call stays a call, so that the exit comes after it. Probes
  /// read it as the byte after Position.
  uint32_t KeepsFrame : 8;
  /// In the modes that write every event: how many calls were open when the
  /// block's function began, plus one. Zero in any other block.
  uint32_t DepthPlusOne : 24;
  /// In profile mode: from here to the position that the function's exit puts
  /// back, if it does.
  Relative ReturnsTo;
};

/// The word before each function that an object's probes share, by which a
/// sample knows it for the profiler's.
inline constexpr uint64_t StubMark = 0x62757473'70707070;

/// An indirect call has this many slots, and chooses by its target's address.
/// It does so by branches: later loads would wait for a store whose address was
/// computed from the target.
inline constexpr unsigned SlotsOfIndirectCall = 4;

/// In flat code, the counter of the function's calls.
inline constexpr unsigned EntryCounter = 0;

/// In flat code, an indirect call has an array of these among the counters, and
/// compares its target with each address in turn.
struct Target {
  uint64_t Address;
  uint64_t Count;
};
inline constexpr unsigned CountersOfTargets = 2 * SlotsOfIndirectCall;

} // namespace ppprofiler::abi

#endif
