// What a file says of where each thread's time went, in one shape for all
// versions of the format. runtime/layout/TimeRecords.h explains the figures.

#ifndef PPPROFILER_TOOLS_FORMAT_TIMEEVIDENCE_H
#define PPPROFILER_TOOLS_FORMAT_TIMEEVIDENCE_H

#include "format/Blocks.h"
#include "format/NodePlaces.h"

namespace ppprofiler {

/// Where a thread was.
struct Position {
  /// RootNode outside all functions with probes, and in the profiler.
  NodeId Node = RootNode;
  bool IsInProfiler = false;
  /// In code without probes, which Node had called from Place.
  bool IsInCall = false;
  /// Null if the place is unknown.
  const CodeDetails *Code = nullptr;
  uint32_t Place = 0;
  const format::LibraryFunctionRecord *Library = nullptr;
  /// The TimeRecord that says so; 0 before format 3.
  format::Id Record = 0;
};

/// What was seen at one position.
struct Sighting {
  Position At;
  uint64_t Samples = 0;
  uint64_t UserNs = 0;
  uint64_t SystemNs = 0;
  uint64_t WaitNs = 0;
  uint64_t SquaresUs = 0;
  uint64_t BufferedNs = 0;
  uint64_t Faults = 0;
  uint64_t FaultNs = 0;
};

/// The time during which a node, the owner, was the innermost timed one.
struct OwnedInterval {
  /// RootNode for the time in which no timed call was open.
  NodeId Owner = RootNode;
  uint64_t Ns = 0;
  /// The part of Ns on no core, and the part of that asleep.
  uint64_t IdleNs = 0;
  uint64_t BlockedNs = 0;
  /// A part of the time on a core.
  uint64_t BeforeSamplesNs = 0;
  std::vector<Sighting> Seen = {};
};

struct ThreadEvidence {
  format::SampleSource Source = format::SampleSource::None;
  /// All its time short of a core, by the system; 0 if that is unknown.
  uint64_t RunnableNs = 0;
  /// By node. The list ends with the last node that has a record.
  std::vector<uint64_t> TimedCalls;
  /// In each, a part is never greater than its whole.
  std::vector<OwnedInterval> Intervals;
};

/// For each of In's threads, whose nodes also get their longest calls. EndNs is
/// the last moment that is known of the process, on its recording clock.
std::vector<ThreadEvidence> readTimeEvidence(const ProcessInput &In,
                                             const BlockTable &Blocks,
                                             const NodePlaces &Places,
                                             uint64_t EndNs);

/// The last moment that is known of a process of the default mode.
uint64_t lastKnownNs(const ProcessRecords &Records);

/// A running thread's time from its AccountedNs to EndNs, which no node has.
format::ThreadClocks openEndOf(const format::ThreadRecord &Record,
                               uint64_t EndNs);

uint64_t samplesOf(const ProcessRecords &Records);
/// The least able source that any thread had.
format::SampleSource samplerOf(const ProcessRecords &Records);

/// The library functions of a process, as the model has them.
class LibraryTable {
public:
  explicit LibraryTable(const ProcessInput &In);
  LibraryFunction describe(const format::LibraryFunctionRecord &Record) const;
  const format::LibraryFunctionRecord *find(format::Id Id) const;

private:
  IdMap<const Module *> Modules;
  IdMap<const format::LibraryFunctionRecord *> Functions;
};

/// At the root for a node that is not there.
Position positionOf(const format::TimeRecord &Record, const BlockTable &Blocks,
                    const NodePlaces &Places, const LibraryTable &Libraries);

} // namespace ppprofiler

#endif
