#include "Context.h"

#include "Migration.h"
#include "core/Locks.h"

namespace ppprofiler::rt {

static Block *adopted(PathThread &Self, Block &Any) {
  if (Block *Known = findAdopted(Self, Any)) {
    if (Known->Moved && Known != &Any) {
      Known->Moved = &Any;
      noteMovedFiber(Self);
    }
    return Known;
  }
  Uninterrupted Guard;
  // The sampler comes here with signals held already.
  return Guard || Self.IsSampling ? adopt(Self, Any) : nullptr;
}

static Spot ownSpot(PathThread &Self, const abi::Slot &Any) {
  Spot Found = Self.Paths->Blocks.find(Any);
  if (Found.In)
    Found.In = adopted(Self, *Found.In);
  return Found;
}

Spot currentSpot(PathThread &Self) {
  Spot Stored = Self.Paths->Blocks.find(**Self.Position);
  if (Stored.In && Stored.In->Home == &Self && !Self.Paths->BlocksMigrate)
    return Stored;
  // The stored position knows the call site, if it is this thread's at all.
  Spot Found = ownSpot(Self, Self.Paths->BlocksMigrate ? *Self.Tracked
                                                       : **Self.Position);
  if (Found.In && Found.In == Stored.In &&
      (!Found.In->Moved || &Stored.slot() != Self.Tracked))
    return Stored;
  // A fiber that has moved stores it for the thread that it came from.
  if (const Block *Brought = Found.In ? Found.In->Moved : nullptr)
    if (Spot There = Self.Paths->Blocks.find(**Brought->Home->Position);
        There.In == Brought && There.scope() == Found.scope())
      return {Found.In, There.Index};
  return Found.In ? Found : Spot{Self.Root, 0};
}

Spot callerSpot(PathThread &Self, abi::Slot &From) {
  if (&From != *Self.Position)
    if (Spot Handed = ownSpot(Self, From); Handed.In)
      return Handed;
  return currentSpot(Self);
}

Block *ownBlock(PathThread &Self, abi::BlockHeader &Header, Code *Running,
                Missing Wanted) {
  if (Block *Found = Self.Paths->Blocks.find(Header))
    return adopted(Self, *Found);
  if (!Running || Self.LostCalls || Self.process().Clock.isStopped())
    return nullptr;
  Spot Now = currentSpot(Self);
  for (Block *Each = Now.In; Each; Each = Each->Caller)
    if (Each->Running == Running)
      return Each;
  if (Wanted == Missing::Found)
    return nullptr;
  Uninterrupted Guard;
  return Guard ? calleeBlock(Self, Now, *Running, /*Restores=*/true) : nullptr;
}

} // namespace ppprofiler::rt
