#include "Handover.h"

#include "Context.h"
#include "Stacks.h"
#include "core/Locks.h"
#include "os/LoadedCode.h"

namespace ppprofiler::rt {

/// Each costs a system call.
static constexpr unsigned MaxSpawnersAsked = 32;

namespace {

/// A new thread may begin before or after its creator learns its handle. Its
/// key is that handle, which the system uses again, and zero.
struct Spawn : PairKey {
  /// Set if the creator came first.
  Node *Origin;
  const TreeThread *Creator;
  /// Handovers::Spawns when a thread began that had to guess, or else zero.
  uint64_t GuessedAfter;
  /// That thread's record, if it has one to itself.
  format::ThreadRecord *Guesser;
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

void forgetSpawn(TreeThread &Self) {
  if (!Self.Spawn.From)
    return;
  TreeThread **Link = &Self.Shared->Handed.Spawning;
  while (*Link != &Self)
    Link = &(*Link)->Spawn.NextSpawning;
  *Link = Self.Spawn.NextSpawning;
  Self.Spawn = {};
}

void beginSpawn(TreeThread &Self, uintptr_t Place) {
  Spot Position = currentSpot(Self);
  Uninterrupted Guard;
  if (!Guard)
    return;
  Node *From = observeCaller(Self, Position).In;
  ProcessLock Lock(Self.process());
  Handovers &All = Self.Shared->Handed;
  forgetSpawn(Self);
  Self.Spawn = {From, All.Spawning, ++All.Spawns, Place, 0};
  All.Spawning = &Self;
}

void endSpawn(TreeThread &Self, uintptr_t Handle) {
  Uninterrupted Guard;
  if (!Guard || !Self.Spawn.From)
    return;
  ProcessLock Lock(Self.process());
  SpawnState Ended = Self.Spawn;
  forgetSpawn(Self);
  if (!Handle || Handle == Ended.Taker)
    return;
  auto *Known =
      findOrAdd<Spawn>(Self.process(), Self.Shared->Handed.Threads, Handle);
  if (!Known)
    return;
  if (Known->GuessedAfter < Ended.Number) {
    Known->Origin = Ended.From;
    Known->Creator = &Self;
  } else if (Known->Guesser) {
    Known->Guesser->Origin = Ended.From->id();
  }
  Known->GuessedAfter = 0;
}

/// glibc writes the handle before the thread runs. Until then the place may
/// hold the same handle, from a thread that has ended.
static bool mayBeStarting(const TreeThread &Other, uintptr_t Handle) {
  uintptr_t Written = 0;
  return Other.Spawn.From &&
         os::readMemory(&Written, Other.Spawn.HandlePlace, sizeof(Written)) &&
         Written == Handle;
}

/// Null unless it can be only one.
static TreeThread *soleStarter(const Handovers &All, uintptr_t Handle) {
  TreeThread *Found = nullptr;
  unsigned Asked = 0;
  for (TreeThread *Each = All.Spawning; Each; Each = Each->Spawn.NextSpawning) {
    if (++Asked > MaxSpawnersAsked)
      return nullptr;
    if (!mayBeStarting(*Each, Handle))
      continue;
    if (Found)
      return nullptr;
    Found = Each;
  }
  return Found;
}

/// A thread that never reaches the runtime leaves its origin to the next one
/// with its handle.
static bool mayBeLeftOver(const Handovers &All, const Spawn &Known) {
  return Known.Creator->Spawn.From != Known.Origin &&
         !All.SeenOrigins.find<PairKey>(addressOf(Known.Origin), 0) &&
         mayBeStarting(*Known.Creator, Known.First);
}

Recorder::ThreadOrigin originOfThisThread(Process &P, Handovers &All) {
  uintptr_t Handle = os::threadHandle();
  auto *Known = All.Spawns ? findOrAdd<Spawn>(P, All.Threads, Handle) : nullptr;
  if (!Known)
    return {};
  Node *Origin = Known->Origin;
  bool IsGuess = false;
  if (Origin) {
    IsGuess = mayBeLeftOver(All, *Known);
  } else if (TreeThread *Creator = soleStarter(All, Handle)) {
    Creator->Spawn.Taker = Handle;
    Origin = Creator->Spawn.From;
  } else {
    IsGuess = All.Spawning != nullptr;
  }
  if (Origin && !IsGuess)
    findOrAdd<PairKey>(P, All.SeenOrigins, addressOf(Origin));
  Known->Origin = nullptr;
  Known->GuessedAfter = IsGuess ? All.Spawns : 0;
  Known->Guesser = nullptr;
  return {Origin ? Origin->id() : 0, IsGuess};
}

void noteThreadStart(TreeThread &Self) {
  if (auto *Known =
          Self.Shared->Handed.Threads.find<Spawn>(os::threadHandle(), 0);
      Known && !Self.Kind)
    Known->Guesser = Self.Record;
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
