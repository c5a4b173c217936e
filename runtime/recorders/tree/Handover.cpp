#include "Handover.h"

#include "Context.h"
#include "Stacks.h"
#include "core/Locks.h"

namespace ppprofiler::rt {

namespace {

/// A new thread may begin before or after its creator learns its handle. Its
/// key is that handle, which the system uses again, and zero.
struct Spawn : PairKey {
  /// Set if the creator came first.
  Node *Origin;
  /// Otherwise the thread, and Handovers::Spawns when it began.
  format::ThreadRecord *Started;
  uint64_t StartedAfter;
};

/// Its key is a function's address and zero.
struct HandedFunction : PairKey {
  Node *Origin;
};

/// Its key is the address after the origin's, and the function's.
struct HandoverRoot : PairKey {
  Block *Root;
};

} // namespace

template <typename Entry>
static Entry *findOrAdd(Process &P, PairMap &Map, uintptr_t Key) {
  if (auto *Known = Map.find<Entry>(Key, 0))
    return Known;
  auto *Made = P.Memory.make<Entry>();
  if (!Made)
    return nullptr;
  Made->First = Key;
  return addTo(Map, *Made, P) ? Made : nullptr;
}

void beginSpawn(TreeThread &Self) {
  Spot Position = currentSpot(Self);
  Uninterrupted Guard;
  if (!Guard)
    return;
  Node *Spawner = observeCaller(Self, Position).In;
  ProcessLock Lock(Self.process());
  Handovers &All = Self.Shared->Handed;
  // The last may have ended in an exception.
  All.Spawning += !Self.Spawner;
  All.LastSpawner = Self.Spawner = Spawner;
  Self.Spawn = ++All.Spawns;
}

void endSpawn(TreeThread &Self, uintptr_t Handle) {
  Uninterrupted Guard;
  if (!Guard || !Self.Spawner)
    return;
  ProcessLock Lock(Self.process());
  Handovers &All = Self.Shared->Handed;
  --All.Spawning;
  if (auto *Known = Handle
                        ? findOrAdd<Spawn>(Self.process(), All.Threads, Handle)
                        : nullptr) {
    if (Known->Started && Known->StartedAfter >= Self.Spawn)
      Known->Started->Origin = Self.Spawner->id();
    else
      Known->Origin = Self.Spawner;
  }
  Self.Spawner = nullptr;
}

format::Id originOfThisThread(Handovers &All) {
  const auto *Known = All.Threads.find<Spawn>(os::threadHandle(), 0);
  if (Known && Known->Origin)
    return Known->Origin->id();
  // A guess, which endSpawn corrects.
  return All.Spawning ? All.LastSpawner->id() : 0;
}

void noteThreadStart(TreeThread &Self) {
  Handovers &All = Self.Shared->Handed;
  if (auto *Known = All.Spawns ? findOrAdd<Spawn>(Self.process(), All.Threads,
                                                  os::threadHandle())
                               : nullptr) {
    Known->Origin = nullptr;
    Known->Started = Self.Record;
    Known->StartedAfter = All.Spawns;
  }
}

/// Tasks that make more of their kind all get the first one's origin, or the
/// paths would have no bound.
static Node *withoutRecursion(Node &Origin, uintptr_t Address) {
  for (Node *Each = &Origin; Each->Parent;) {
    if (Each->Subject || !(Each->Record->Flags & format::NodeHandover))
      Each = Each->Parent;
    else if (Each->Second == Address)
      return pointerAt<Node>(Each->First);
    else
      Each = pointerAt<Node>(Each->First);
  }
  return &Origin;
}

void handOver(TreeThread &Self, uintptr_t Address) {
  Handovers &All = Self.Shared->Handed;
  Node &Here = currentSpot(Self).node();
  if (!Here.Subject)
    return;
  auto *Known = All.Functions.find<HandedFunction>(Address, 0);
  if (!Known) {
    Uninterrupted Guard;
    if (!Guard)
      return;
    ProcessLock Lock(Self.process());
    Known = findOrAdd<HandedFunction>(Self.process(), All.Functions, Address);
    All.HasFunctions = true;
  }
  if (Node *Origin = withoutRecursion(Here, Address);
      Known && Known->Origin != Origin)
    __atomic_store_n(&Known->Origin, Origin, __ATOMIC_RELEASE);
}

Block &rootFor(TreeThread &Self, const Probe &Seen) {
  Process &P = Self.process();
  if (Seen.Running.EntryAddress != Seen.Address) {
    if (Uninterrupted Guard; Guard) {
      ProcessLock Lock(P);
      notePlace(P, Seen.Running, Seen.Address);
    }
  }
  uintptr_t Address = Seen.Running.Start;
  const auto *Handed =
      Self.Shared->Handed.Functions.find<HandedFunction>(Address, 0);
  Node *Origin =
      Handed ? __atomic_load_n(&Handed->Origin, __ATOMIC_ACQUIRE) : nullptr;
  if (!Origin)
    return *Self.Root;
  PairKey Key = {addressOf(Origin) + 1, Address};
  if (auto *Known = Self.Tree.Index.find<HandoverRoot>(Key.First, Key.Second))
    return *Known->Root;

  Uninterrupted Guard;
  Node *Above = Guard && hasRoomBelow(Self, Self.Tree.Root)
                    ? handoverRoot(Self, *Origin, Address)
                    : nullptr;
  Block *Root = Above ? makeRootBlock(Self, *Above) : nullptr;
  auto *Made = Root ? Self.make<HandoverRoot>() : nullptr;
  if (!Made)
    return *Self.Root;
  *Made = {Key, Root};
  Self.addToIndex(*Made);
  return *Root;
}

} // namespace ppprofiler::rt
