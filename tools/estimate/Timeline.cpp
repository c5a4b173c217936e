#include "estimate/Timeline.h"

using namespace llvm;

namespace ppprofiler {

uint64_t Timeline::shiftNs(const TracedProcess &Traced) const {
  const StartTime &Own = Totals.Processes[Traced.Owner].Start;
  return Own.nsSince(Totals.firstProcess().Start) - Traced.Events.startNs();
}

Timeline Timeline::of(std::vector<Recording> Files, Reading How) {
  Timeline Result;
  // The traces refer to elements of vectors, which stay where they are when
  // the vectors move.
  Result.Files = std::move(Files);
  ProfileReader Reader(How);
  size_t Owner = 0;
  size_t FirstThread = 0;
  for (const Recording &File : Result.Files) {
    Result.Labels.push_back(Reader.add(File));
    for (auto [Records, Labels] : zip(File.processes(), Result.Labels.back())) {
      if (Records.Process->RecordingMode == format::Mode::Trace)
        Result.Traces.push_back(
            {Trace(File, Records, Labels), Owner, FirstThread});
      ++Owner;
      FirstThread += Records.Threads.size();
    }
  }
  Result.Totals = Reader.finish();
  assert(Owner == Result.Totals.Processes.size() &&
         FirstThread == Result.Totals.Threads.size() &&
         "the traces number processes and threads as the profile does");
  return Result;
}

} // namespace ppprofiler
