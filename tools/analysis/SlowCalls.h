// How long the calls of a view's subject took, and what the slowest did.

#ifndef PPPROFILER_TOOLS_ANALYSIS_SLOWCALLS_H
#define PPPROFILER_TOOLS_ANALYSIS_SLOWCALLS_H

#include "analysis/View.h"
#include "estimate/Timeline.h"

namespace ppprofiler {

/// Under recursion only the outermost call counts.
struct Distribution {
  uint64_t Calls = 0;
  uint64_t MedianNs = 0;
  uint64_t P99Ns = 0;
  uint64_t MaximumNs = 0;
};

/// What another thread ran during a slow call. Trees here have a view's rows.
struct Meanwhile {
  /// An index into Profile::Threads.
  size_t Thread;
  CallTree Tree;
  /// The call that overlaps the slow one most among those that ended at about
  /// the same time or before, as the holder of a lock would.
  Label Suspect = NoLabel;
  /// Less the time by which it outlasted the slow call.
  uint64_t SuspectOverlapNs = 0;
  uint64_t SuspectEndNs = 0;
};

/// Times count from the start of the first process.
struct SlowCall {
  size_t Thread;
  /// Among the thread's calls of the subject, from 1.
  uint64_t Ordinal;
  uint64_t StartNs;
  uint64_t DurationNs;
  bool HasEntry;
  bool HasExit;
  CallTree Breakdown;
  /// The likeliest cause first.
  std::vector<Meanwhile> Others;

  /// How far apart its end and that of what it waited for may lie.
  uint64_t wakingNs() const { return DurationNs / 4; }
  /// Whether a long call of the first of Others ended when this one did.
  bool hasSuspect() const {
    return !Others.empty() &&
           Others.front().SuspectOverlapNs > DurationNs / 2 &&
           Others.front().SuspectEndNs + wakingNs() >= StartNs + DurationNs;
  }
};

struct SlowCalls {
  Distribution Spread;
  /// All calls of the subject added up, to tell what is usual.
  CallTree AllCalls;
  std::vector<SlowCall> Slowest;
};

SlowCalls findSlowCalls(const Timeline &Source, const View &Shown,
                        size_t Count);

/// From the default mode's histograms: percentiles are within a tenth.
Distribution timedCalls(const View &Shown);

} // namespace ppprofiler

#endif
