#include "PathRecorder.h"

#include "Slots.h"
#include "core/Control.h"

namespace ppprofiler::rt {

static size_t countersSize(const Block &Own) {
  return Own.Running->CounterCount * sizeof(uint64_t);
}

/// Calls now go to scratch blocks. The functions that are running keep theirs,
/// so their counters are noted, for restoreCounters to put back.
static void holdCounts(PathThread &Any) {
  watchEdges(Any);
  Any.StoppedIn = Any.Paths->Blocks.find(**Any.Position).In;
  if (Any.StoppedIn && Any.StoppedIn->Home != &Any)
    Any.StoppedIn = nullptr;
  for (Block *Each = Any.StoppedIn; Each; Each = Each->Caller) {
    if (!Each->HeldCounters && countersSize(*Each))
      Each->HeldCounters = static_cast<uint64_t *>(
          Any.process().allocateMemory(countersSize(*Each)));
    if (Each->HeldCounters)
      copyBytes(Each->HeldCounters, Each->counters(), countersSize(*Each));
  }
}

static void restoreCounters(PathThread &Any) {
  for (Block *Each = Any.StoppedIn; Each; Each = Each->Caller)
    if (Each->HeldCounters)
      copyBytes(Each->counters(), Each->HeldCounters, countersSize(*Each));
}

static void clearCounts(PathThread &Any) {
  bool MayRace =
      &Any != Local.Self && !(Any.Record->Flags & format::ThreadEnded);
  for (Block *Each = Any.NewestBlock; Each; Each = Each->Older) {
    for (uint32_t I = 0; I < Each->Running->CounterCount; ++I)
      clearCount(Each->counters()[I], 0, MayRace);
    if (Each->HeldCounters)
      zeroBytes(Each->HeldCounters, countersSize(*Each));
    clearSlotCounts(*Each, MayRace);
  }
}

void PathRecorder::leaveFile(Process &P, Thread *Forking) {
  zeroParentsSlots(P, static_cast<PathThread *>(Forking));
}

void PathRecorder::pause(Process &P) {
  forEachThread<PathThread>(P, holdCounts);
}

void PathRecorder::unpause(Process &P) {
  forEachThread<PathThread>(P, [](PathThread &Each) {
    restoreCounters(Each);
    Each.StoppedIn = nullptr;
  });
}

void PathRecorder::reset(Process &P) {
  forEachThread<PathThread>(P, clearCounts);
}

void PathRecorder::flush(Process &P) {
  forEachThread<PathThread>(P, restoreCounters);
}

bool PathRecorder::beginThread(Thread &Any) {
  auto &Self = static_cast<PathThread &>(Any);
  Self.Paths = &Paths;
  if (!Self.Root)
    Self.Root = makeRootBlock(Self, Self.Tree.Root);
  if (!Self.Root)
    return false;
  // A forked child goes on inside the calls that its parent had open.
  Self.moveTo(Self.ForkedFrom ? **Self.Position : Self.Root->ownSlot());
  return true;
}

void PathRecorder::skip(Thread &Parents, const abi::Event &What,
                        abi::BlockHeader &Header) {
  Block *Left = Paths.Blocks.find(Header);
  if (Left && Left->RestoresPosition && (What.Flags & abi::EventEnds))
    static_cast<PathThread &>(Parents).moveTo(*Left->EnteredFrom);
}

} // namespace ppprofiler::rt
