#include "ProfileRecorder.h"

#include "arch/ProbeEntries.h"
#include "core/Locks.h"
#include "os/Features.h"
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
    zeroBytes(&Awaited, sizeof(Awaited));
  }
  Paths.BlocksMigrate = false;
  Paths.Sightings = 0;
  Times.EventNs = calibrateEvents(P);
  return true;
}

Thread *ProfileRecorder::makeThread(Process &P) {
  return allocateThread<LinkedThread>(P);
}

__attribute__((noinline)) static bool
addHeapRecord(Thread &Self, CallPoint &Point, BlockKind Kind) {
  Uninterrupted Guard;
  if (!Guard)
    return false;
  RecordBuilder<format::HeapRecord> Record(Self);
  if (!Record)
    return false;
  Record->Node = Point.Call.Node;
  Record->Thread = Self.Record->Self;
  Record->Layout = Point.Call.Layout;
  Record->Site = Point.Call.Site;
  if (Kind == BlockKind::Mapped)
    Record->Flags = format::HeapMapped;
  HeapOwner &Added = Point.Heap[static_cast<unsigned>(Kind)];
  Added = {Record.publish(format::Tag::Heap), Kind, 0};
  while (!__atomic_compare_exchange_n(&Self.recording().HeapOwners, &Added.Next,
                                      &Added, true, __ATOMIC_RELEASE,
                                      __ATOMIC_RELAXED)) {
  }
  return true;
}

HeapOwner *ProfileRecorder::heapOwner(Thread &Any, BlockKind Kind,
                                      const Frame *Asking) {
  auto &Self = static_cast<LinkedThread &>(Any);
  CallPoint *Point = Asking ? askingPoint(Self, *Asking) : callingPoint(Self);
  if (!Point)
    return nullptr;
  HeapOwner &Owner = Point->Heap[static_cast<unsigned>(Kind)];
  return Owner.Record || addHeapRecord(Any, *Point, Kind) ? &Owner : nullptr;
}

} // namespace ppprofiler::rt
