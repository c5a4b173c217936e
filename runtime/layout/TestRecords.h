// The records of FileFormat.h that a comparison of two builds needs, from
// format 3 on: how the program was built, and which tests it ran.

#ifndef PPPROFILER_LAYOUT_TESTRECORDS_H
#define PPPROFILER_LAYOUT_TESTRECORDS_H

#include "FileFormat.h"

namespace ppprofiler::format {

enum class FactKind : uint32_t {
  /// Of some of the module's objects: the compiler and the flags that change
  /// code, with a space between each two.
  Build = 1,
  /// The build id of a module that was loaded when the recording began.
  Library = 2,
  /// The process's PPPROFILER_TEST. It names no module.
  Test = 3,
};

struct FactRecord {
  RecordHeader Header;
  FactKind Kind;
  uint32_t Reserved;
  /// The last component of its path.
  Span Module;
  Span Value;
};

/// The FunctionRecord::Unit of a region that stands for a test or a benchmark.
/// The program did not ask for it, so it is no part of a path that is shown.
inline constexpr uint64_t UnitOfTests = 1;

/// A test, or a region that has items, over all threads.
struct RegionRecord {
  RecordHeader Header;
  Id Function;
  uint32_t Reserved;
  /// A benchmark's iterations, or what ppprofiler_region_items was told.
  uint64_t Items;
  /// When it last ended; 0 if that was not seen.
  uint64_t EndNs;
};

/// The part of a CountersRecord's counts that was made inside one test, or one
/// region with items, up to the last time that such a region began or ended. A
/// word for each counter follows, the first counter's last.
struct RegionCountsRecord {
  RecordHeader Header;
  Id Counters;
  /// The region's node.
  Id Region;
};

/// Likewise for all the calls of a TargetRecord.
struct RegionTargetRecord {
  RecordHeader Header;
  Id Counters;
  Id Region;
  uint32_t Slot;
  Id Function;
  uint64_t Calls;
};

} // namespace ppprofiler::format

#endif
