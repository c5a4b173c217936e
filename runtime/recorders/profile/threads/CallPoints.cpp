#include "ThreadsRecorder.h"
#include "core/Locks.h"
#include "recorders/profile/paths/Context.h"
#include "recorders/profile/time/Locator.h"

namespace ppprofiler::rt {

static CallPoint *pointAt(LinkedThread &Self, const Location &Where) {
  bool IsPlaced = Where.In->Subject && Where.At.Running &&
                  Where.At.Place != NoPlace &&
                  Where.At.Place != abi::PlaceOfProbes;
  CallPointKey Key = {Where.In, IsPlaced ? Where.At.Running : nullptr,
                      IsPlaced ? Where.At.Place : 0};
  if (CallPoint *Known = Self.Points.Points.find(Key))
    return Known;
  CallPoint *Made = Self.Points.Points.findOrAdd(Key, Self);
  if (!Made)
    return nullptr;
  Made->Call.Node = Where.In->Subject ? Where.In->id() : 0;
  ProcessLock Lock(Self.process());
  if (IsPlaced && recordLayout(Self.process(), *Key.Running)) {
    Made->Call.Layout = Key.Running->Id;
    Made->Call.Site = Where.At.Place - abi::placeOfSite(0);
  }
  return Made;
}

/// Depth is zero if no code is flat.
__attribute__((noinline)) static CallPoint *
locatePoint(LinkedThread &Self, const abi::Slot *Position, uintptr_t Depth,
            const Frame *Told) {
  Uninterrupted Guard;
  if (!Guard)
    return nullptr;
  auto Locate = [&](ReturnAddresses *Returns) {
    Location Where = locateCaller(Self, Told, Returns);
    return Where.In ? pointAt(Self, Where) : nullptr;
  };
  if (!Depth) {
    CallPoint *Point = Locate(nullptr);
    if (Point && !Self.Points.AtPositions.find({Position}))
      Self.Points.AtPositions.add({{Position}, Point}, Self);
    return Point;
  }
  KnownStacks::Lesson Learnt(Self.Points.Stacks, Self, Position, Depth,
                             Self.Links->Points.StackEntries);
  CallPoint *Point = Locate(&Learnt);
  Learnt.finish(Point);
  return Point;
}

CallPoint *callingPoint(LinkedThread &Self, const Frame *Told) {
  const abi::Slot *Position =
      Self.Paths->BlocksMigrate ? &currentSpot(Self).slot() : *Self.Position;
  if (!Self.process().Known.HasFlatCode) {
    PointAtPosition *Known = Self.Points.AtPositions.find({Position});
    return Known ? Known->Point : locatePoint(Self, Position, 0, Told);
  }
  uintptr_t Depth = addressOf(&Position);
  CallPoint *Point = Self.Points.Stacks.find(Position, Depth);
  if (!Point)
    Point = locatePoint(Self, Position, Depth, Told);
  // This frame holds the innermost return address, so it must outlive the call.
  signalFence();
  return Point;
}

CallPoint *askingPoint(LinkedThread &Self, const Frame &Asking) {
  Block *Own = Asking.Running && !Asking.Running->IsFlat
                   ? ownBlock(Self, *Asking.Block, nullptr, Missing::Found)
                   : nullptr;
  if (!Own || Own->Running != Asking.Running)
    return callingPoint(Self);
  Node &In = Own->nodeAround(Asking.Scope);
  if (CallPoint *Known = Self.Points.Points.find({&In, nullptr, 0}))
    return Known;
  Uninterrupted Guard;
  return Guard ? pointAt(Self, {&In}) : nullptr;
}

const CallPoint &firstOfItsPath(LinkedThread &Self, CallPoint &Own) {
  if (Own.First)
    return *Own.First;
  Uninterrupted Guard;
  if (!Guard)
    return Own;
  uint64_t Hash = 0;
  for (const Node *Each = Own.In; Each; Each = Each->Parent) {
    Hash = (Hash ^ addressOf(Each->Subject)) * 0x9e3779b97f4a7c15;
    Hash ^= Hash >> 32;
  }
  ProcessLock Lock(Self.process());
  FirstPoint *Known = Self.Links->Points.Firsts.findOrAdd(
      {Hash, Own.Running, Own.Place}, Self.process());
  if (Known && !Known->Point)
    Known->Point = &Own;
  return *(Own.First = Known ? Known->Point : &Own);
}

} // namespace ppprofiler::rt
