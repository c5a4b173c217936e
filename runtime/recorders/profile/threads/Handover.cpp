#include "ThreadsRecorder.h"
#include "core/Locks.h"
#include "os/LoadedCode.h"
#include "recorders/profile/paths/Context.h"
#include "recorders/profile/time/Locator.h"

namespace ppprofiler::rt {

/// Each costs a system call.
static constexpr unsigned MaxSpawnersAsked = 32;

/// Ends a start that is under way, as one still is after an exception.
static void forgetSpawn(LinkedThread &Self) {
  PPPROFILER_ASSERT(Local.HoldsLock);
  if (!Self.Spawn.From)
    return;
  LinkedThread **Link = &Self.Links->Handed.Spawning;
  while (*Link != &Self)
    Link = &(*Link)->Spawn.NextSpawning;
  *Link = Self.Spawn.NextSpawning;
  Self.Spawn = {};
}

void ThreadsRecorder::beginSpawn(Thread &Any, uintptr_t Place) {
  auto &Self = static_cast<LinkedThread &>(Any);
  Uninterrupted Guard;
  if (!Guard)
    return;
  Node *From = locateCaller(Self).In;
  ProcessLock Lock(Self.process());
  Handovers &All = Self.Links->Handed;
  forgetSpawn(Self);
  Self.Spawn = {From, All.Spawning, ++All.Spawns, Place, 0};
  All.Spawning = &Self;
}

void ThreadsRecorder::endSpawn(Thread &Any, uintptr_t Handle) {
  auto &Self = static_cast<LinkedThread &>(Any);
  Uninterrupted Guard;
  if (!Guard || !Self.Spawn.From)
    return;
  ProcessLock Lock(Self.process());
  SpawnState Ended = Self.Spawn;
  forgetSpawn(Self);
  if (!Handle || Handle == Ended.Taker)
    return;
  Spawn *Known = Links.Handed.Threads.findOrAdd({Handle}, Self.process());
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
static bool mayBeStarting(const LinkedThread &Other, uintptr_t Handle) {
  uintptr_t Written = 0;
  return Other.Spawn.From &&
         os::readMemory(&Written, Other.Spawn.HandlePlace, sizeof(Written)) &&
         Written == Handle;
}

/// Null unless it can be only one.
static LinkedThread *soleStarter(const Handovers &All, uintptr_t Handle) {
  LinkedThread *Found = nullptr;
  unsigned Asked = 0;
  for (LinkedThread *Each = All.Spawning; Each;
       Each = Each->Spawn.NextSpawning) {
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
         !All.SeenOrigins.find({Known.Origin}) &&
         mayBeStarting(*Known.Creator, Known.Handle);
}

Recorder::ThreadOrigin ThreadsRecorder::originOfThisThread(Process &P) {
  Handovers &All = Links.Handed;
  uintptr_t Handle = os::threadHandle();
  auto *Known = All.Spawns ? All.Threads.findOrAdd({Handle}, P) : nullptr;
  if (!Known)
    return {};
  Node *Origin = Known->Origin;
  bool IsGuess = false;
  if (Origin) {
    IsGuess = mayBeLeftOver(All, *Known);
  } else if (LinkedThread *Creator = soleStarter(All, Handle)) {
    Creator->Spawn.Taker = Handle;
    Origin = Creator->Spawn.From;
  } else {
    IsGuess = All.Spawning != nullptr;
  }
  if (Origin && !IsGuess)
    All.SeenOrigins.findOrAdd({Origin}, P);
  Known->Origin = nullptr;
  Known->GuessedAfter = IsGuess ? All.Spawns : 0;
  Known->Guesser = nullptr;
  return {Origin ? Origin->id() : 0, IsGuess};
}

bool ThreadsRecorder::beginThread(Thread &Any) {
  auto &Self = static_cast<LinkedThread &>(Any);
  Self.Links = &Links;
  if (Spawn *Known = Links.Handed.Threads.find({os::threadHandle()});
      Known && !Self.Kind)
    Known->Guesser = Self.Record;
  return TimeRecorder::beginThread(Self);
}

void ThreadsRecorder::endThread(Thread &Any) {
  forgetSpawn(static_cast<LinkedThread &>(Any));
  forgetLockWait(static_cast<LinkedThread &>(Any));
  TimeRecorder::endThread(Any);
}

/// Tasks that make more of their kind all get the first one's origin, or the
/// paths would have no bound.
static Node *withoutRecursion(const Handovers &All, Node &Origin,
                              uintptr_t Address) {
  for (Node *Each = &Origin; Each->Parent;) {
    const RootOfHandover *Root =
        Each->Subject ? nullptr : All.Roots.find({Each});
    if (Root && Root->Handed.Start == Address)
      return Root->Handed.Origin;
    Each = Root ? Root->Handed.Origin : Each->Parent;
  }
  return &Origin;
}

void ThreadsRecorder::handOver(Thread &Any, uintptr_t Address) {
  auto &Self = static_cast<LinkedThread &>(Any);
  Handovers &All = Links.Handed;
  Node &Here = currentSpot(Self).node();
  if (!Here.Subject)
    return;
  HandedFunction *Known = All.Functions.find({Address});
  if (!Known) {
    Uninterrupted Guard;
    if (!Guard)
      return;
    ProcessLock Lock(Self.process());
    Known = All.Functions.findOrAdd({Address}, Self.process());
    All.HasFunctions = true;
  }
  if (Node *Origin = withoutRecursion(All, Here, Address);
      Known && Known->Origin != Origin)
    __atomic_store_n(&Known->Origin, Origin, __ATOMIC_RELEASE);
}

Block &rootFor(LinkedThread &Self, const Probe &Seen) {
  Process &P = Self.process();
  if (Seen.Running.EntryAddress != Seen.Address) {
    if (Uninterrupted Guard; Guard) {
      ProcessLock Lock(P);
      notePlace(P, Seen.Running, Seen.What, Seen.Address);
    }
  }
  uintptr_t Address = Seen.Running.Start;
  const auto *Handed = Self.Links->Handed.Functions.find({Address});
  Node *Origin =
      Handed ? __atomic_load_n(&Handed->Origin, __ATOMIC_ACQUIRE) : nullptr;
  if (!Origin)
    return *Self.Root;
  HandoverKey Key = {Origin, Address};
  if (const HandoverRoot *Known = Self.HandoverRoots.find(Key))
    return *Known->Root;

  Uninterrupted Guard;
  Node *Above = Guard && hasRoomBelow(Self, Self.Tree.Root)
                    ? addRoot(Self, format::NodeHandover)
                    : nullptr;
  Block *Root = Above ? makeRootBlock(Self, *Above) : nullptr;
  if (!Root)
    return *Self.Root;
  Above->Record->Origin = Origin->id();
  Self.HandoverRoots.add({Key, Root}, Self);
  ProcessLock Lock(P);
  Self.Links->Handed.Roots.add({{Above}, Key}, P);
  return *Root;
}

} // namespace ppprofiler::rt
