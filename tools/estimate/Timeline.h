// A profile whose files stay open, for the views that need single events.

#ifndef PPPROFILER_TOOLS_ESTIMATE_TIMELINE_H
#define PPPROFILER_TOOLS_ESTIMATE_TIMELINE_H

#include "estimate/ProfileReader.h"

namespace ppprofiler {

class Timeline {
public:
  static Timeline of(std::vector<Recording> Files, Reading How);

  struct TracedProcess {
    Trace Events;
    /// Indices into Profile::Processes and Profile::Threads.
    size_t Owner;
    size_t FirstThread;
  };

  /// Added to a time of the process, modulo 2^64, gives the time since the
  /// first process started.
  uint64_t shiftNs(const TracedProcess &Traced) const;

  Profile Totals;
  /// Only the processes that ran in trace mode.
  std::vector<TracedProcess> Traces;

private:
  std::vector<Recording> Files;
  std::vector<std::vector<FunctionLabels>> Labels;
};

} // namespace ppprofiler

#endif
