// The records of FileFormat.h that say what happened inside a function: at its
// call sites, loops, locks and allocations.

#ifndef PPPROFILER_LAYOUT_COUNTRECORDS_H
#define PPPROFILER_LAYOUT_COUNTRECORDS_H

#include "FileFormat.h"

namespace ppprofiler::format {

/// A name or a file that layouts share.
struct TextRecord {
  RecordHeader Header;
  Id Self;
  uint32_t Reserved;
  Span Bytes;
};

/// What the counters of one machine function mean.
struct LayoutRecord {
  RecordHeader Header;
  Id Self;
  Id Module;
  uint32_t SlotCount;
  uint32_t CounterCount;
  /// As in Details.h.
  Span Details;
  /// The Id of each text that the details name.
  Span Texts;
  /// Only in flat code: for each scope its function's Id, or 0, and then the
  /// number of the scope around it.
  Span Scopes;
};

/// The slots and counters of one machine function on one call path.
struct BlockRecord {
  RecordHeader Header;
  Id Self;
  Id Layout;
  /// From this record to its BlockHeader, which is inside a Pending one.
  int64_t Distance;
  /// The Id of each scope's node; 0 for a scope that was never entered.
  Span Nodes;
};

/// The counters of one flat function in one thread.
struct CountersRecord {
  RecordHeader Header;
  Id Self;
  Id Layout;
  /// From this record to the end of the counters, of which the first is last.
  int64_t Distance;
  /// A word for each counter, in the same order. Probes never stop counting, so
  /// a count is its counter less this word, modulo 2^64; while recording is
  /// stopped, it is zero less this word.
  Span Excluded;
  Id Thread;
  uint32_t Reserved;
};

/// The calls from an indirect call site of flat code to one address.
struct TargetRecord {
  RecordHeader Header;
  Id Counters;
  /// The site's slot.
  uint32_t Slot;
  /// 0 for code without probes.
  Id Function;
  /// The counter that has more of the calls; 0 for none.
  uint32_t Counter;
  uint64_t Calls;
};

/// A call on one path: a node, and an index into the sites of a layout.
struct CallPlace {
  Id Node;
  Id Layout;
  uint32_t Site;
};

/// The waits at one call for a lock or a condition variable, that another call
/// ended.
struct LockWaitRecord {
  RecordHeader Header;
  CallPlace Waiter;
  /// It unlocked or signalled. Its node is 0 if no such call was seen.
  CallPlace Holder;
  uint64_t Waits;
  uint64_t WaitNs;
  uint64_t LongestNs;
};

/// The blocks of the heap that one call path allocated.
struct HeapRecord {
  RecordHeader Header;
  /// 0 for code outside all of the thread's functions.
  Id Node;
  Id Thread;
  uint64_t Allocations;
  uint64_t Bytes;
  /// Those that their thread freed before it allocated another.
  uint64_t ShortLived;
  uint64_t LiveBytes;
  /// What LiveBytes was at the heap's peak of that number. At a later peak, it
  /// was what it is now.
  uint64_t PeakBytes;
  uint64_t Peak;
};

/// The samples at one instruction of code with probes.
struct AddressRecord {
  RecordHeader Header;
  Id Module;
  uint32_t Reserved;
  /// As the module's file has it.
  uint64_t Address;
  uint64_t SampledNs;
};

enum FigureFlag : uint32_t {
  FigureSelfSampled = 1U << 0,
  FigureTotalSampled = 1U << 1,
};

/// A node's self figure in a metric other than calls and time. This and the two
/// records below are summaries, which only the tools write.
struct FigureRecord {
  RecordHeader Header;
  /// 0 only says that the process has the metric.
  Id Node;
  /// Its place in tools/model/Metrics.def.
  uint32_t Metric;
  uint64_t Value;
  uint32_t Flags;
  uint32_t Reserved;
};

/// A call or a loop in a function's code.
struct SiteRecord {
  RecordHeader Header;
  Id Self;
  Id Function;
  /// 0 for a call of Callee, 1 for a library call of Symbol, 2 for a loop.
  uint32_t Kind;
  Id Callee;
  uint32_t Line;
  /// Of SiteFlag.
  uint32_t Flags;
  Span File;
  Span Symbol;
};

/// What a site counted on one call path. The node's figures include it.
struct SiteCountRecord {
  RecordHeader Header;
  Id Node;
  Id Site;
  uint64_t Count;
  uint64_t Bytes;
  uint64_t Work;
  uint64_t Ns;
};

} // namespace ppprofiler::format

#endif
