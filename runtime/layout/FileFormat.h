// The profile file, as the runtime writes it and the reader reads it.
// docs/file-format.md is the specification. CountRecords.h has the records
// about call sites, loops, locks and the heap, and TimeRecords.h those of
// samples.
//
// A file is a FileHeader, then little-endian records at multiples of 8 bytes.
// Eight zero bytes where a record would start are padding. Released fields
// never move: a record grows at its end, and readers skip what they do not
// know.

#ifndef PPPROFILER_LAYOUT_FILEFORMAT_H
#define PPPROFILER_LAYOUT_FILEFORMAT_H

#include <stdint.h>

namespace ppprofiler::format {

inline constexpr char Magic[8] = {'\x89', 'P', 'P', 'P', 'R', 'O', 'F', '\n'};
inline constexpr uint32_t Version = 3;
inline constexpr uint32_t RecordAlignment = 8;

struct FileHeader {
  char Magic[8];
  uint32_t Version;
  uint32_t HeaderSize;
  /// Where the records end. A run that was cut short leaves a hole after it.
  uint64_t Size;
};

enum class Tag : uint32_t {
  /// A record that its writer has not finished. The tag is stored last.
  Pending = 0,
  Process = 1,
  Module = 2,
  Function = 3,
  Thread = 4,
  Node = 5,
  Edge = 6,
  SharedEdge = 7,
  Share = 8,
  Durations = 9,
  TraceBlock = 10,
  Text = 11,
  Layout = 12,
  Block = 13,
  Counters = 14,
  Target = 15,
  LockWait = 16,
  Heap = 17,
  Address = 18,
  Figure = 20,
  Site = 21,
  SiteCount = 22,
  Time = 23,
  LibraryFunction = 24,
  Fact = 30,
  Region = 31,
  RegionCounts = 32,
  RegionTarget = 33,
  OpenWait = 40,
  AwaitedLock = 41,
  History = 50,
  SlowInstance = 51,
};

struct RecordHeader {
  /// Includes this header, and is a multiple of RecordAlignment.
  uint32_t Size;
  Tag Kind;
};

/// Names a record within its process. Ids are unique across all kinds, and
/// 0 means none. A record may come before one that it names.
using Id = uint32_t;

/// Bytes inside the record that holds this field, counted from its start.
struct Span {
  uint32_t Offset;
  uint32_t Size;
};

enum class Mode : uint32_t { Profile = 1, Trace = 2 };

enum class Ending : uint32_t {
  /// Still running, which the writer's flock shows, or killed.
  Unknown = 0,
  Exit = 1,
  /// _exit, _Exit or quick_exit.
  ImmediateExit = 2,
  Abort = 3,
  Exec = 4,
  /// A copy that was taken while the process ran.
  Snapshot = 5,
};

/// What a profile lacks. Each bit is a warning in the report.
enum Loss : uint32_t {
  /// The size cap was reached: later paths hang under a NodeOverflow root.
  LossPaths = 1U << 0,
  /// Some calls were not recorded at all.
  LossCalls = 1U << 1,
  /// Recursion was folded coarsely, so totals inside it are approximate.
  LossRecursion = 1U << 2,
  /// Hot calls had no samples, so their time stays with a timed caller.
  LossSamples = 1U << 3,
  /// The disk or the file size limit allowed less than the size cap.
  LossSpace = 1U << 4,
  /// Older trace blocks were overwritten.
  LossTraceStart = 1U << 5,
  /// The mode does not see code of the light level, and some has run.
  LossFlatCode = 1U << 6,
  /// The heap was to be followed, but its allocator is out of reach.
  LossHeap = 1U << 7,
  /// The heap's figures lack some blocks.
  LossHeapBlocks = 1U << 8,
  /// A process that was forked from this one could not begin its own file.
  LossChild = 1U << 12,
};

enum ProcessFlag : uint32_t {
  /// Its nodes have their WaitNs.
  ProcessHasWaits = 1U << 0,
  ProcessHasSystemTime = 1U << 1,
  ProcessHasHeap = 1U << 2,
  /// Its work comes from a count of every branch. Formats 1 and 2 had guesses.
  ProcessCountsBranches = 1U << 7,
  /// It saw neither waits for locks, nor who started its threads.
  ProcessLacksThreadLinks = 1U << 8,
  /// The user chose the whole name of its file, with no pid in it.
  ProcessHasChosenName = 1U << 9,
  /// It has kept a history, and has looked at its Request.
  ProcessHasHistory = 1U << 16,
  /// `watch` wrote it: it is what a process did between two moments.
  ProcessIsInterval = 1U << 17,
  /// `merge` wrote it from a span of a run, so it has no counts.
  ProcessIsSpan = 1U << 18,
};

/// What `ppprofiler control` asks of a running process.
enum class Action : uint8_t { Start = 1, Stop, Reset, HeapOn, HeapOff };

enum class Outcome : uint8_t { Done = 1, Impossible };

/// A request is a serial number above an Action, and its answer the same number
/// above an Outcome.
inline constexpr unsigned RequestCodeBits = 8;

/// So many earlier moments are kept of what each path holds on the heap.
inline constexpr unsigned HeapLooks = 8;

/// The records after this one, up to the next Process, belong to it.
/// Times named ...Ns without "Unix" or "Cpu" are on the recording clock:
/// CLOCK_MONOTONIC less PausedNs.
struct ProcessRecord {
  RecordHeader Header;
  uint32_t Pid;
  uint32_t ParentPid;
  uint32_t ProcessGroup;
  Mode RecordingMode;
  Ending End;
  uint32_t Losses;
  uint64_t StartUnixNs;
  uint64_t StartNs;
  /// 0 until the end is seen.
  uint64_t EndNs;
  /// 0 until the end is seen; the threads' CpuNs are lower bounds before that.
  uint64_t CpuNs;
  /// How long recording has been stopped, the present stop left out.
  uint64_t PausedNs;
  /// When the present stop began; 0 while recording.
  uint64_t StoppedAtNs;
  /// Trace mode dropped calls shorter than this.
  uint64_t MinDurationNs;
  /// Formats 1 and 2 had an estimate of a probe's cost here.
  uint32_t Unused;
  /// The cost of one timed entry or exit, in picoseconds; 0 if not measured.
  uint32_t EventPs;
  Span Host;
  /// The arguments, each followed by a zero byte.
  Span Command;
  /// The rank that an MPI or Slurm launcher gave it, plus 1; 0 for none.
  uint32_t RankPlusOne;
  uint32_t Flags;
  /// The part of CpuNs that was spent in the kernel.
  uint64_t SystemNs;
  /// 0 if unknown.
  uint64_t PeakResidentBytes;
  /// How often the heap has been larger than ever before.
  uint64_t HeapPeaks;
  /// hashOfFileName for the file that the process created, which shows whether
  /// that was copied or renamed since. 0 in a file that a command wrote.
  uint64_t FileNameHash;
  /// No entry of the history that is later than this has been dropped.
  uint64_t HistorySinceNs;
  /// The only word that another process writes.
  uint32_t Request;
  uint32_t Answer;
  /// When `control` first switched the heap on; 0 if it was on from the start.
  uint64_t HeapSinceNs;
  /// When it switched the heap off; 0 while that is on.
  uint64_t HeapUntilNs;
  /// The moments of each HeapRecord's HeldBytes, in no order; 0 for none.
  uint64_t HeapLooksNs[HeapLooks];
  /// In an interval, the StartUnixNs of the recording that it was cut from.
  uint64_t WholeStartUnixNs;
};

/// The 64-bit FNV-1a hash of the part of a path that follows its last slash.
inline uint64_t hashOfFileName(const char *Path, const char *End) {
  constexpr uint64_t Basis = 0xcbf29ce484222325;
  constexpr uint64_t Prime = 0x100000001b3;
  uint64_t Hash = Basis;
  for (; Path != End; ++Path)
    Hash = *Path == '/' ? Basis : (Hash ^ static_cast<uint8_t>(*Path)) * Prime;
  return Hash;
}

enum ModuleFlag : uint32_t {
  /// Another version of PPProfiler compiled some or all of it, and that code
  /// has recorded nothing.
  ModuleOfOtherVersion = 1U << 0,
};

/// An executable or a shared library.
struct ModuleRecord {
  RecordHeader Header;
  Id Self;
  uint32_t Flags;
  Span Path;
  Span BuildId;
};

enum FunctionFlag : uint32_t {
  /// A named region of ppprofiler.h: Symbol is its name, never demangled.
  FunctionRegion = 1U << 0,
  /// This record counts copies that were inlined into other functions.
  FunctionInlined = 1U << 1,
  /// Beside summary records: only its calls and times were recorded.
  FunctionWithoutCounts = 1U << 8,
};

/// Records with the same Symbol, last component of File and Unit are one
/// function.
struct FunctionRecord {
  RecordHeader Header;
  Id Self;
  Id Module;
  /// Tells apart static functions of one name; 0 for all others. It changes
  /// when the source file does.
  uint64_t Unit;
  uint32_t Line;
  uint32_t Flags;
  Span Symbol;
  Span File;
};

enum ThreadFlag : uint32_t {
  ThreadMain = 1U << 0,
  ThreadEnded = 1U << 1,
  /// IdleNs and RunnableNs are up to date.
  ThreadSettled = 1U << 2,
  /// The system did not tell its RunnableNs.
  ThreadLacksRunnable = 1U << 3,
};

enum class SampleSource : uint32_t {
  None = 0,
  /// perf_event_open. Each period of user code gives a sample, so time on a
  /// core that has none was the kernel's.
  PerfEvents = 1,
  /// A timer that fires on those of the kernel's ticks that find user code.
  Timer = 2,
  /// Another thread suspends this one, by the wall clock.
  Suspension = 3,
};

/// A part of a thread's life, without its time in the runtime.
struct ThreadClocks {
  uint64_t RanNs;
  uint64_t BlockedNs;
  uint64_t RunnableNs;
};

struct ThreadRecord {
  RecordHeader Header;
  Id Self;
  uint32_t Tid;
  /// Threads that ran one after another may share a record. Tid and Name are
  /// then the last one's.
  uint32_t Count;
  uint32_t Flags;
  uint64_t StartNs;
  /// The time up to which the nodes' RegionNs are complete.
  uint64_t AccountedNs;
  /// Whose region the thread has been in since AccountedNs, if anyone's.
  Id Owner;
  /// The processor time between its latest samples; 0 if none were taken.
  uint32_t TickNs;
  uint64_t CpuNs;
  /// Measured time in the runtime, which is in no RegionNs.
  uint64_t OverheadNs;
  /// Padded with zero bytes.
  char Name[16];
  /// The node that started it, in another thread.
  Id Origin;
  uint32_t Reserved;
  /// The part of CpuNs from before its first call.
  uint64_t StartCpuNs;
  /// Its time on no core, and the part of that in which it was ready to run.
  uint64_t IdleNs;
  uint64_t RunnableNs;
  /// For a reader of a running thread. Modulo 2^64, the first two turn the
  /// system's figures into the record's, and the third turns the recording
  /// clock less CpuNs into IdleNs.
  uint64_t CpuOffsetNs;
  uint64_t RunnableOffsetNs;
  uint64_t IdleOffsetNs;
  /// The IdleNs up to which the nodes' WaitNs are complete.
  uint64_t AccountedIdleNs;
  SampleSource Source;
  /// The TimeRecord of the call that the thread is in, if that may sleep and
  /// its place is known; else 0. The call began at WaitingSinceNs.
  Id WaitingIn;
  uint64_t WaitingSinceNs;
  /// What its next entry of HistoryKind::Clocks will hold: its time from
  /// RecentSinceNs up to AccountedNs.
  uint64_t RecentSinceNs;
  ThreadClocks Recent;
};

enum NodeFlag : uint32_t {
  /// Function is already among the ancestors. Every way into this node has the
  /// same set of functions on the stack, and Parent is the first such way.
  NodeRecursive = 1U << 0,
  /// Stands for callers that were lost to the size cap. It has no Function.
  NodeOverflow = 1U << 1,
  /// The same for the callers of a stack that could not be unwound.
  NodeCut = 1U << 2,
  /// It has no Function, and is no part of a path. Its children are work that
  /// Origin handed to the thread.
  NodeHandover = 1U << 3,
  /// It has no Function, and is no part of a path. It is the owner wherever no
  /// timed node is open, as in all flat code, and the node of a sample whose
  /// stack has no function with probes.
  NodeOutside = 1U << 4,
};

/// A call path of one thread. Parent is 0 for the thread's first functions,
/// and otherwise a lower id.
struct NodeRecord {
  RecordHeader Header;
  Id Self;
  Id Thread;
  Id Parent;
  Id Function;
  uint32_t Flags;
  Id Origin;
  /// How many of the calls were timed exactly.
  uint64_t TimedCalls;
  /// Wall time during which this was the innermost exactly timed node: its own
  /// time and that of the untimed calls below it. Share records divide it.
  uint64_t RegionNs;
  /// The longest exactly timed call.
  uint64_t LongestNs;
  /// The part of RegionNs in which the thread was on no core.
  uint64_t WaitNs;
  /// The part of WaitNs in which it was asleep. For the rest it was ready to
  /// run, and short of a core.
  uint64_t BlockedNs;
  /// The part of RegionNs on a core from before the thread's sampling began.
  /// Every call was timed then, so it is the node's own.
  uint64_t BeforeSamplesNs;
};

/// The exact number of calls from one node (or none) to another. A node's
/// calls are the sum over all edges into it.
struct EdgeRecord {
  RecordHeader Header;
  Id Caller;
  Id Callee;
  uint64_t Calls;
};

enum SlotEdgeFlag : uint32_t {
  /// The slot's own call or event, and not a callback or a signal handler.
  SlotEdgeDirect = 1U << 0,
  /// Probes count this edge in the slot.
  SlotEdgeOwnsSlot = 1U << 1,
};

/// An EdgeRecord that has grown: an edge into or out of a block.
///
/// If it owns its slot, more calls are there, in a Slot: the low 63 bits
/// of its count while the top one is set, and otherwise HeldCalls.
///
/// Callee is 0 where the block that it enters has no function of its own, or
/// where it stands for an event's count alone.
struct SlotEdgeRecord {
  EdgeRecord Edge;
  /// 0 where the caller has no block.
  Id Block;
  uint32_t Slot;
  /// The block whose function it enters; 0 for an inlined function.
  Id CalleeBlock;
  uint32_t Flags;
  uint64_t HeldCalls;
};

/// An edge of inlined code that is taken exactly as often as another.
struct SharedEdgeRecord {
  RecordHeader Header;
  Id Caller;
  Id Callee;
  /// The bytes from the EdgeRecord that holds the count forward to this record.
  uint64_t Distance;
};

/// What was seen of Node while the thread was in Owner's region. Node may be
/// Owner itself, or 0 for the profiler's own code.
struct ShareRecord {
  RecordHeader Header;
  Id Owner;
  Id Node;
  uint64_t Samples;
  /// The time that the samples stand for.
  uint64_t SampledNs;
  /// Time in library calls that block, which no sample covers.
  uint64_t WaitNs;
};

/// A ShareRecord that has grown: what was seen inside the library call of one
/// slot. It is part of Node's own time like any other. For flat code, Block is
/// a CountersRecord, and Slot the index of the site in its details.
struct LibraryShareRecord {
  ShareRecord Share;
  Id Block;
  uint32_t Slot;
};

inline constexpr unsigned DurationBuckets = 128;

/// The least duration in a bucket, which is 64 ns and then four steps to each
/// doubling. The first and the last bucket are open-ended.
constexpr uint64_t bucketStartNs(unsigned Bucket) {
  return uint64_t{4 + Bucket % 4} << (4 + Bucket / 4);
}

/// How long a function's exactly timed calls took, over all threads. The calls
/// of NodeRecursive nodes are left out.
struct DurationsRecord {
  RecordHeader Header;
  Id Function;
  uint32_t Reserved;
  uint32_t Buckets[DurationBuckets];
};

/// An event is a 64-bit word. From the top: its kind, a function's id, and
/// the ticks since its block's StartTicks. Zero words are to be skipped.
enum class EventKind : uint64_t {
  Enter = 1,
  /// Ends the innermost open call. The function's id is 0.
  Exit = 2,
  /// A call that was open when the block began, outermost first. Its ticks
  /// are the microseconds since it was entered, or all ones if more.
  Open = 3,
};
inline constexpr unsigned EventTickBits = 40;
inline constexpr unsigned EventFunctionBits = 22;

/// A run of one thread's events, which fill the record from EventsOffset on.
/// Blocks are reused, so file order means nothing.
struct TraceBlockRecord {
  RecordHeader Header;
  Id Thread;
  uint32_t EventsOffset;
  /// Counts a thread's blocks from 1. It is 0 while a block is being reused.
  uint64_t Sequence;
  /// One moment on both clocks.
  uint64_t StartTicks;
  uint64_t StartNs;
  /// The length of a tick in nanoseconds, times 2^32.
  uint64_t TickScale;
  /// How many calls were open. Only the outermost may have Open events.
  uint32_t Depth;
  uint32_t Reserved;
};

static_assert(sizeof(FileHeader) == 24 && sizeof(ProcessRecord) == 256 &&
                  sizeof(ModuleRecord) == 32 && sizeof(FunctionRecord) == 48 &&
                  sizeof(ThreadRecord) == 192 && sizeof(NodeRecord) == 80 &&
                  sizeof(EdgeRecord) == 24 && sizeof(SharedEdgeRecord) == 24 &&
                  sizeof(ShareRecord) == 40 && sizeof(DurationsRecord) == 528 &&
                  sizeof(TraceBlockRecord) == 56,
              "a released record keeps its layout");

} // namespace ppprofiler::format

#endif
