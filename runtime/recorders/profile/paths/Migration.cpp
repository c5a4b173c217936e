#include "Migration.h"

#include "Slots.h"
#include "core/Locks.h"

namespace ppprofiler::rt {

/// Beginning again visits every block, so it must not be frequent.
static constexpr uint64_t CalmEntries = uint64_t{1} << 16;

void noteMovedFiber(PathThread &Self) {
  __atomic_add_fetch(&Self.Paths->Sightings, 1, __ATOMIC_SEQ_CST);
  if (__atomic_load_n(&Self.Paths->BlocksMigrate, __ATOMIC_SEQ_CST))
    return;
  Uninterrupted Guard;
  if (Guard || Self.IsSampling)
    beginMigration(Self.process(), *Self.Paths);
}

static bool hasMovedCaller(const Block *Own) {
  while (Own && !Own->Moved)
    Own = Own->Caller;
  return Own != nullptr;
}

void checkForMovedCallers(PathThread &Self, const Block &Own) {
  if (Self.Paths->Sightings && hasMovedCaller(&Own))
    noteMovedFiber(Self);
}

void considerEndOfMigration(PathThread &Self) {
  if (++Self.MigratingEntries % CalmEntries)
    return;
  PathState &Paths = *Self.Paths;
  uint64_t Before = Self.SightingsSeen;
  Self.SightingsSeen = __atomic_load_n(&Paths.Sightings, __ATOMIC_SEQ_CST);
  if (Self.SightingsSeen != Before)
    return;
  Uninterrupted Guard;
  if (!Guard)
    return;
  ProcessLock Lock(Self.process());
  bool MayReturnIntoOne = false;
  forEachThread<PathThread>(Self.process(), [&](PathThread &Each) {
    MayReturnIntoOne |= hasMovedCaller(Paths.Blocks.find(*Each.Tracked).In);
  });
  if (MayReturnIntoOne)
    return;
  __atomic_store_n(&Paths.BlocksMigrate, false, __ATOMIC_SEQ_CST);
  if (__atomic_load_n(&Paths.Sightings, __ATOMIC_SEQ_CST) != Before)
    beginMigration(Self.process(), Paths);
}

} // namespace ppprofiler::rt
