// What any number of profile files add up to, whatever mode wrote them. Threads
// are in the order of their processes.

#ifndef PPPROFILER_TOOLS_MODEL_PROFILE_H
#define PPPROFILER_TOOLS_MODEL_PROFILE_H

#include "layout/CountRecords.h"
#include "model/CallTree.h"
#include "model/CountedCode.h"
#include "llvm/Support/Error.h"
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

namespace ppprofiler {

/// Every profile's first functions are placeholders. This one stands for those
/// that a file does not name.
inline constexpr Label UnknownFunction = 0;
/// These take what is left of a timed call's time on a core, and of its sleep,
/// where nothing tells which of the functions inside it had that.
inline constexpr Label NotSampled = 1;
inline constexpr Label WaitingNotPlaced = 2;
inline constexpr Label FirstNamedFunction = 3;

struct Function {
  /// Demangled.
  std::string Name;
  /// Empty for a placeholder, such as that of unknown callers.
  std::string Symbol;
  std::string File;
  uint64_t Unit = 0;
  uint32_t Line = 0;
  bool IsRegion = false;
  /// Exactly timed calls by format::bucketStartNs; empty if there are none.
  std::vector<uint64_t> Durations;
};

struct Module {
  std::string Path;
  /// In hexadecimal.
  std::string BuildId;
  /// Another version of PPProfiler compiled code in it, which recorded nothing.
  bool IsOfOtherVersion = false;
  /// The time that samples saw at each address of its file, if that was asked
  /// for. Only files of format 2 have these.
  std::vector<std::pair<uint64_t, uint64_t>> Samples = {};
};

/// The functions of a call path, the innermost first, each with the site that
/// it is in, or NoSite.
using CallChain = std::vector<std::pair<Label, SiteId>>;

/// What threads wait for.
struct LockIdentity {
  format::WaitKind Kind = format::WaitKind::Mutex;
  /// For a variable of a module, an index into Process::Modules.
  std::optional<uint32_t> Module;
  /// As the module's file has it, or else in memory; 0 if it is unknown.
  uint64_t Address = 0;
  /// The variable's name, if the module's file is at hand.
  std::string Name;
};

/// What is known of a wait that has not ended.
struct OpenWait {
  /// 0 if the holder is unknown.
  uint32_t HolderTid = 0;
  bool HasHolderEnded = false;
  /// Its holder waits, perhaps through others, for a lock that its waiter
  /// holds.
  bool IsInDeadlock = false;
};

/// The part of one path's waits that another path is to blame for.
struct LockWait {
  /// An index among the threads of its process.
  uint32_t Thread = 0;
  CallChain Waiter;
  /// The call that unlocked or signalled; empty if none was seen. For an open
  /// wait, the call that the holder is asleep in, if any.
  CallChain Holder;
  /// Those in which Holder had the greatest part, and the longest of them.
  uint64_t Waits = 0;
  uint64_t Ns = 0;
  uint64_t LongestNs = 0;
  /// The longest that Holder kept the lock during a wait; 0 if unknown.
  uint64_t LongestHoldNs = 0;
  LockIdentity Lock = {};
  std::optional<OpenWait> Open = std::nullopt;
};

/// When a process started, by the calendar, which may be coarse, and by the
/// recording clock, which is exact but starts anew with each boot.
struct StartTime {
  uint64_t UnixNs = 0;
  uint64_t ClockNs = 0;

  StartTime() = default;
  explicit StartTime(const format::ProcessRecord &Record)
      : UnixNs(Record.StartUnixNs), ClockNs(Record.StartNs) {}

  /// 0 if Earlier is not earlier.
  uint64_t nsSince(const StartTime &Earlier) const;
  bool operator<(const StartTime &Other) const {
    return std::pair(UnixNs, ClockNs) < std::pair(Other.UnixNs, Other.ClockNs);
  }
  bool operator==(const StartTime &Other) const {
    return UnixNs == Other.UnixNs && ClockNs == Other.ClockNs;
  }
};

struct ThreadHistory;
/// What a comparison needs to know of a process. Only Reading::ForComparing
/// fills it.
struct ProcessFacts {
  /// By the name of a module with probes: its compilers, and the flags that any
  /// of its objects had.
  std::map<std::string, std::set<std::string>> Flags;
  /// By the name of a library, in hexadecimal.
  std::map<std::string, std::string> BuildIds;
  /// Its PPPROFILER_TEST.
  std::string Test;
  /// A framework ran a test or a benchmark in it.
  bool HasFramework = false;
  /// By the name of a benchmark, or of a region that has any.
  std::map<std::string, uint64_t> Items;
};

struct Process {
  /// The file that it was read from.
  std::string Source;
  std::string Host;
  std::vector<std::string> Command;
  std::vector<Module> Modules;
  /// Functions of which it ran copies that were inlined into others.
  std::vector<Label> InlinedFunctions;
  /// Functions that it ran without the counters of CountedMetrics, though it
  /// has those metrics.
  std::vector<Label> FunctionsWithoutCounts;
  uint32_t Pid = 0;
  /// Where an MPI or Slurm launcher has set one.
  std::optional<uint32_t> Rank;
  format::Mode Mode = format::Mode::Profile;
  format::Ending End = format::Ending::Unknown;
  bool IsRunning = false;
  /// A set of format::Loss bits.
  uint32_t Losses = 0;
  /// What was recorded: the columns of its threads, and any that are all 0.
  MetricSet Metrics = BasicMetrics;
  StartTime Start;
  uint64_t WallNs = 0;
  uint64_t CpuNs = 0;
  /// These two are known only once it has ended, or has taken a snapshot.
  std::optional<uint64_t> SystemNs;
  std::optional<uint64_t> PeakResidentBytes;
  /// The parts of its peak and of its leaks that are anonymous mappings.
  uint64_t MappedPeakBytes = 0;
  uint64_t MappedLiveBytes = 0;
  std::vector<LockWait> LockWaits;
  /// Its system's runtime sees neither those, nor who started its threads.
  bool LacksThreadLinks = false;
  /// A `merge` with a filter wrote it, and left out the waits for locks.
  bool IsSummary = false;
  /// Its figures are those of a span of the run, which has no exact counts.
  /// Start and WallNs are then the span's.
  bool IsSpan = false;
  /// Set if a span was chosen: where that begins in the run.
  std::optional<uint64_t> SpanFromNs;
  /// `watch` wrote it.
  bool IsInterval = false;
  /// The profile has a later interval of the same process, and so takes from
  /// that one what is a state: the bytes on the heap, and the open waits.
  bool HasLaterInterval = false;
  /// Since the start of its recording: when its heap was switched on, if that
  /// was later, and off.
  std::optional<uint64_t> HeapOnNs;
  std::optional<uint64_t> HeapOffNs;
  /// The moments of each HeldBytes, in their order. Set only with the History.
  std::vector<uint64_t> HeapLooksNs;
  /// On its recording clock. Set only with the threads' History.
  std::optional<uint64_t> HistorySinceNs;
  /// Its work comes from exact counts of branches, and not from guesses at
  /// them.
  bool CountsBranches = false;
  /// Empty unless that was asked for.
  std::vector<CountedCode> Code;
  /// It ran code of the light level.
  bool HasFlatCode = false;
  /// The time that was measured in the profiler's own code. Profiling costs
  /// more than that, as it also slows the program's.
  uint64_t OverheadNs = 0;
  /// What threads that ran code of the light level spent outside all functions
  /// with probes.
  uint64_t OutsideNs = 0;
  uint64_t Samples = 0;
  /// The least able source that any of its threads had.
  format::SampleSource Sampler = format::SampleSource::None;
  uint64_t MinDurationNs = 0;
  /// How much of the end of the run a trace holds.
  uint64_t TracedNs = 0;
  /// Records that were left out because they name one that is not there.
  uint64_t OrphanRecords = 0;
  ProcessFacts Facts;

  /// Whether it went on after its file was copied.
  bool isSnapshot() const { return End == format::Ending::Snapshot; }
  /// The program's name without its directory.
  std::string program() const;
  /// "server (pid 12)".
  std::string title() const;
};

/// What a thread did for one test, benchmark or region with items.
struct TestPart {
  /// Empty for what it did outside them all.
  std::string Test;
  /// It has the path that leads to the test too, with no figures.
  CallTree Tree;
  enum class Kind {
    /// The thread ran the test's body.
    Body,
    /// The test started the thread, which ended before the test did.
    Helper,
    /// The same, but it went on, and so may have served later tests.
    LastingHelper,
  } Role = Kind::Body;
};

struct Thread {
  /// An index into Profile::Processes.
  uint32_t Owner = 0;
  uint32_t Tid = 0;
  /// More than 1 where threads that ran one after another were added up.
  uint32_t Count = 1;
  bool IsMain = false;
  std::string Name;
  uint64_t CpuNs = 0;
  /// Its time on no core, where the system has told why.
  struct Absence {
    uint64_t RunnableNs;
    uint64_t BlockedNs;
  };
  std::optional<Absence> Away;
  /// Its labels are indices into Profile::Functions.
  CallTree Tree;
  /// Null unless it was asked for. See model/History.h.
  std::shared_ptr<const ThreadHistory> History;
  /// The same figures, divided among tests. Empty unless the reading is for
  /// comparing, and the process ran a test or is one.
  std::vector<TestPart> Parts;
  /// Set where like threads of many processes share one tree to save memory.
  /// A view takes all threads of a pool or none.
  struct Membership {
    /// The pool's first thread, which has the tree. The others' are empty.
    size_t Holder;
    uint64_t OwnNs;
  };
  std::optional<Membership> Pool;

  /// Its own, and those of its parts.
  std::vector<CallTree *> trees();
  /// The wall time of its own calls.
  uint64_t totalNs() const {
    return Pool ? Pool->OwnNs : Tree.sum(Metric::Time);
  }
  /// Whether it ran for hardly any of its time.
  bool isIdle() const;
  /// "worker (tid 13)".
  std::string title() const;
};

struct Profile {
  std::vector<Function> Functions;
  std::vector<Site> Sites;
  std::vector<Process> Processes;
  std::vector<Thread> Threads;
  std::vector<std::string> Warnings;

  /// Replaces each label of a function, wherever one is kept, by its entry in
  /// Labels. Leaves Functions alone.
  void relabel(llvm::ArrayRef<Label> Labels);

  /// Whether every index in it leads somewhere, and threads are in the order of
  /// their processes. This holds whatever the files held, so views check
  /// nothing.
  bool isWellFormed() const;

  /// The one that started first. A profile has at least one.
  const Process &firstProcess() const;
  /// The time during which any process ran.
  uint64_t wallNs() const;
  /// Added to a time on the process's recording clock, modulo 2^64, gives the
  /// time since the first process of the run started.
  uint64_t shiftNs(const Process &Subject) const;

  /// False in a span of a run, where a figure of 0 would mislead.
  bool hasCounts() const { return metrics().contains(Metric::Calls); }

  /// Those that every process recorded. A sum over only some would mislead.
  MetricSet metrics() const;
  /// Names a process that lacks the metric, and the remedy.
  llvm::Error require(Metric Which) const;
};

} // namespace ppprofiler

#endif
