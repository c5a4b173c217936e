#include "ProfileRecorder.h"

#include "arch/ProbeEntries.h"
#include "core/Locks.h"
#include "os/Features.h"
#include "paths/Context.h"
#include "time/Locator.h"
#include "time/TimedCalls.h"

namespace ppprofiler::rt {

/// Beyond the cap, the file has room for the overflow nodes of many threads.
static constexpr uint64_t OverflowCapacity = 96 * Megabyte;

Recorder::Handler ProfileRecorder::handler() const {
  return arch::ppprofilerTreeEntry;
}

bool ProfileRecorder::beginRecording(Process &P) {
  // About half of a call tree is in the file.
  if (!openProfile(P, format::Mode::Profile,
                   P.Chosen.MaxSize / 4 * 3 + OverflowCapacity,
                   RecordFile::Holds::Blocks))
    return false;
  P.recording().Record->Flags |= format::ProcessHasHistory;
  if (os::System.HasFineCpuClock)
    P.recording().Record->Flags |= format::ProcessHasWaits;
  // Only a forked child has anything to forget.
  if (P.Generations) {
    zeroBytes(&Times, sizeof(Times));
    zeroBytes(&Links, sizeof(Links));
  }
  Paths.BlocksMigrate = false;
  Times.EventNs = calibrateEvents(P);
  return true;
}

Thread *ProfileRecorder::makeThread(Process &P) {
  return allocateThread<LinkedThread>(P);
}

format::HeapRecord *ProfileRecorder::heapRecord(Thread &Any) {
  auto &Self = static_cast<TimeThread &>(Any);
  Node *In = &currentSpot(Self).node();
  if (In->Heap && !Self.process().Known.HasFlatCode)
    return In->Heap;
  Uninterrupted Guard;
  In = Guard ? locateCaller(Self).In : nullptr;
  if (!In)
    return nullptr;
  if (!In->Heap) {
    RecordBuilder<format::HeapRecord> Record(Self);
    if (!Record)
      return nullptr;
    Record->Node = In->Subject ? In->id() : 0;
    Record->Thread = Self.Record->Self;
    In->Heap = Record.publish(format::Tag::Heap);
  }
  return In->Heap;
}

} // namespace ppprofiler::rt
