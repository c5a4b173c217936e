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

/// A call on one path: a node, and an index into the sites of a layout. An
/// index past the sites goes on into the lines. Layout is 0 if the call is
/// unknown.
struct CallPlace {
  Id Node;
  Id Layout;
  uint32_t Site;
};

enum class WaitKind : uint32_t {
  // These are held.
  Mutex = 1,
  ReadLock = 2,
  WriteLock = 3,
  // These only show who woke the waiter.
  Condition = 4,
  Semaphore = 5,
  Futex = 6,
};

constexpr bool isHeld(WaitKind Kind) { return Kind <= WaitKind::WriteLock; }

/// What a thread waits for.
struct LockName {
  WaitKind Kind;
  /// 0 unless it is a variable of a module with probes.
  Id Module;
  /// As the module's file has it, or else in memory. 0 if it is not told apart
  /// from others of its kind.
  uint64_t Address;
};

/// The part of the waits at one call that another call is to blame for.
struct LockWaitRecord {
  RecordHeader Header;
  CallPlace Waiter;
  /// It unlocked or signalled. Its node is 0 if no such call was seen.
  CallPlace Holder;
  /// The waits of which Holder had the greatest part.
  uint64_t Waits;
  uint64_t WaitNs;
  /// The whole length of the longest of those.
  uint64_t LongestNs;
  // From format 3 on.
  LockName Lock;
  /// The longest that Holder kept the lock, without a break, during a wait.
  uint64_t LongestHoldNs;
  /// For the history to name it by.
  Id Self;
  uint32_t Reserved;
};

/// The wait that a thread is in.
struct OpenWaitRecord {
  RecordHeader Header;
  Id Thread;
  CallPlace Waiter;
  LockName Lock;
  /// An AwaitedLockRecord; 0 while the thread is in no wait.
  Id Awaited;
  /// 1 if the thread held the lock itself when it began to wait; else 0.
  uint32_t IsForItself;
  uint64_t SinceNs;
};

/// What the threads that wait for one lock share. It serves another lock once
/// they have all gone on.
struct AwaitedLockRecord {
  RecordHeader Header;
  Id Self;
  /// The thread that holds it alone; 0 if there is none, or that is unknown.
  uint32_t OwnerTid;
};

enum HeapFlag : uint32_t {
  /// Its blocks are anonymous mappings.
  HeapMapped = 1U << 0,
};

/// The blocks of the heap that one call on one path allocated.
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
  // From format 3 on. The first two are as in a CallPlace.
  Id Layout;
  uint32_t Site;
  /// Of HeapFlag.
  uint32_t Flags;
  uint32_t Reserved;
  /// Its LiveBytes at each of the process's HeapLooksNs.
  uint64_t HeldBytes[HeapLooks];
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
