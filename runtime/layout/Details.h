// The details of a LayoutRecord: what the counters of one machine function
// mean.
//
// The details are LEB128 numbers in lists. A list is its length, the number of
// fields in an item, and the items. Readers skip fields and lists that they do
// not know. A text is an index into the details' own texts, plus one; 0 is
// none. Only weights are signed.
//
//   sites    slot, slots, scope, SiteFlags, callee (text), file (text), line,
//            calls (Source), bytes (Source), bytes a call, work a call,
//            work a byte, the callee's FunctionRecord::Unit
//   loops    scope, file (text), line, iterations (Source)
//   weights  Source, scope, work for each count; only in format 2
//   aliases  another symbol of the function (text)
//   entries  scope, Source; only in flat code of format 2
//   lines    scope, file (text), line; from format 3 on
//
// From format 3 on, the flow follows: its size in bytes, its size once zlib has
// compressed it or else 0, and then those bytes. It has these lists:
//
//   scopes   the scope around it
//   sums     a Source, and another above a bit that says to subtract it. They
//            name only counts and earlier sums.
//   entries  scope, Source, and the file (text) and line of the inlined call.
//            The line is one too high, and 0 if there is no such call.
//   frames   how many frames before it its caller is, or 0; scope; the call's
//            offset and discriminator; its symbol (text), unless that is its
//            scope's; its file (text) and first line, unless it has its
//            caller's scope
//   pieces   Source plus one, or 0 for that of the piece before; frame; offset;
//            discriminator; how many copies of it a loop has been given, less
//            one; size; its site and its loop, each plus one, or 0
//
// A frame is the function or one inlined copy of another, and a piece is those
// of its instructions that have one place in the source and one count. An
// offset is a line less its function's first, plus one, modulo 2^32; 0 is none.
//
// The places of a machine function are numbered: 0 is its probes, then come its
// sites, and then its lines.
//
// In flat code, every call by name has its callee and its count, and the slot
// of an indirect call is the first counter of its targets.

#ifndef PPPROFILER_LAYOUT_DETAILS_H
#define PPPROFILER_LAYOUT_DETAILS_H

#include <stdint.h>

namespace ppprofiler::format {

/// Work is in this fraction of an instruction, and a piece's size in the next.
inline constexpr unsigned WorkScale = 256;
inline constexpr unsigned SizeScale = 4;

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
  /// In flat code: the call may be a jump, which leaves no frame of its caller.
  SiteMayJump = 1U << 6,
  /// The callee tells the time, so it may decide how long a loop goes on.
  SiteReadsClock = 1U << 12,
  /// It locks, unlocks or signals, so its time depends on other threads.
  SiteSynchronizes = 1U << 13,
  /// Only in a summary: the callee is inlined there.
  SiteInlined = 1U << 15,
};

/// Where a count is: a SourceKind in the low two bits, and an index above.
using Source = uint32_t;

enum class SourceKind : uint32_t {
  /// One of the sums, which are numbered from 1. So 0 is no count.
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

} // namespace ppprofiler::format

#endif
