#include "estimate/Timeline.h"

#include "estimate/TraceTree.h"

using namespace llvm;

namespace ppprofiler {

void Timeline::TracedProcess::replay(size_t Thread,
                                     TraceVisitor &Visitor) const {
  if (!Span)
    return Events.replay(Thread, Visitor);
  TraceWindow Window(Visitor, Span->FromNs, Span->ToNs);
  Events.replay(Thread, Window);
}

Expected<Timeline> Timeline::of(std::vector<Recording> Files, Reading How) {
  Timeline Result;
  // The traces refer to elements of vectors, which stay where they are when
  // the vectors move.
  Result.Files = std::move(Files);
  ProfileReader Reader(How);
  if (Error Failure = Reader.addRun(Result.Files).moveInto(Result.Processes))
    return Failure;
  Result.Totals = Reader.finish();
  assert(Result.Processes.size() == Result.Totals.Processes.size() &&
         "the traces number processes as the profile does");
  ArrayRef<Thread> Threads = Result.Totals.Threads;
  size_t FirstThread = 0;
  for (auto [Owner, Own] : enumerate(Result.Processes)) {
    while (FirstThread < Threads.size() && Threads[FirstThread].Owner < Owner)
      ++FirstThread;
    if (Own.Records->Process->RecordingMode == format::Mode::Trace)
      Result.Traces.push_back({Trace(*Own.File, *Own.Records, Own.Labels),
                               Owner, FirstThread, Own.Span});
  }
  return Result;
}

} // namespace ppprofiler
