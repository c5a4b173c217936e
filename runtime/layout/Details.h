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
//   weights  Source, scope, work for each count
//   aliases  another symbol of the function (text)
//   entries  scope, Source; only flat code has any
//   lines    scope, file (text), line; from format 3 on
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
  /// In flat code: the call may be a jump, which leaves no frame of its caller.
  SiteMayJump = 1U << 6,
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

} // namespace ppprofiler::format

#endif
