// The records of FileFormat.h that say where a thread's time went, from format
// 3 on. Earlier formats have ShareRecords and AddressRecords in their place.
//
// Clocks divide a thread's life exactly among the intervals of its timed nodes,
// the owners: see NodeRecord::RegionNs. These records divide each owner's
// interval further, by what was seen inside it.

#ifndef PPPROFILER_LAYOUT_TIMERECORDS_H
#define PPPROFILER_LAYOUT_TIMERECORDS_H

#include "FileFormat.h"

namespace ppprofiler::format {

/// A machine function that has no probes.
struct LibraryFunctionRecord {
  RecordHeader Header;
  Id Self;
  /// 0 for code that is in no file, such as a JIT's.
  Id Module;
  /// As the module's file has it: the function's start or, where no table tells
  /// that, an address in it. 0 if Module is.
  uint64_t Address;
  /// The dynamic symbol that covers it; empty if there is none.
  Span Symbol;
};

enum TimeFlag : uint32_t {
  /// The thread was in the profiler's own code, a probe or the runtime. That
  /// time is no function's, and Node is 0.
  TimeInProfiler = 1U << 0,
  /// The thread was in code without probes, which Node had called from Place.
  TimeInCall = 1U << 1,
  /// Node's callers were lost to the size cap. The history spells them out.
  TimeLacksPath = 1U << 2,
};

/// What was seen of one node, at one place in its code, during one owner's
/// interval. Node may be Owner itself.
struct TimeRecord {
  RecordHeader Header;
  Id Self;
  Id Owner;
  Id Node;
  /// Place is one of this layout's places, which Details.h numbers. Both are 0
  /// if the place is unknown.
  Id Layout;
  uint32_t Place;
  /// With TimeInCall: the innermost function of the stack, if it is known.
  Id Library;
  uint32_t Flags;
  uint32_t Samples;
  /// The sum of the samples' periods: time in user code, or with
  /// SampleSource::Suspension, wall time.
  uint64_t UserNs;
  /// Time on a core inside calls that do nothing but enter the kernel.
  uint64_t SystemNs;
  /// Time asleep inside calls.
  uint64_t WaitNs;
  /// The sum of the squares of the sampled parts of those three, in square
  /// microseconds, which is their variance. Long calls are measured whole, and
  /// add nothing to it.
  uint64_t SquaresUs;
  /// Time on a core inside calls that may enter the kernel, such as printf, to
  /// the nearest tick. It includes the UserNs of samples in the same call, so
  /// the rest is a bound on the call's time in the kernel.
  uint64_t BufferedNs;
  /// Page faults: the sum of their samples' periods.
  uint64_t Faults;
  /// A bound on the time that those took. Each sampled fault is timed, but
  /// together with the delivery of its sample.
  uint64_t FaultNs;
};

} // namespace ppprofiler::format

#endif
