// A profile whose files stay open, for the views that need single events.

#ifndef PPPROFILER_TOOLS_ESTIMATE_TIMELINE_H
#define PPPROFILER_TOOLS_ESTIMATE_TIMELINE_H

#include "estimate/ProfileReader.h"

namespace ppprofiler {

class Timeline {
public:
  static llvm::Expected<Timeline> of(std::vector<Recording> Files, Reading How);

  struct TracedProcess {
    Trace Events;
    /// Indices into Profile::Processes and Profile::Threads.
    size_t Owner;
    size_t FirstThread;
    std::optional<TimeSpan> Span;

    /// As Trace::replay, but only within the span.
    void replay(size_t Thread, TraceVisitor &Visitor) const;
  };

  uint64_t shiftNs(const TracedProcess &Traced) const {
    return Totals.shiftNs(Totals.Processes[Traced.Owner]);
  }

  Profile Totals;
  /// Only the processes that ran in trace mode.
  std::vector<TracedProcess> Traces;

private:
  std::vector<Recording> Files;
  std::vector<ProfileReader::Added> Processes;
};

} // namespace ppprofiler

#endif
