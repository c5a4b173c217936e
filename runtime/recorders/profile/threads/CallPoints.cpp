#include "ThreadsRecorder.h"
#include "core/Locks.h"
#include "recorders/profile/paths/Context.h"
#include "recorders/profile/time/Locator.h"

namespace ppprofiler::rt {

/// They take about 16 MB. Any further stack is unwound each time.
static constexpr uint32_t MostStackSteps = 1 << 18;

/// Each word is read only once those inside it have matched, which shows that
/// its frame is there.
static CallPoint *follow(const OwnCallPoints &Own, const StackStepKey &First) {
  StackStep *Step = Own.Steps.find(First);
  while (Step && Step->Word) {
    uintptr_t Value = *Step->Word;
    StackStep *Next = Step->Latest;
    if (!Next || Next->Value != Value)
      Step->Latest = Next = Own.Steps.find({Step, Value});
    Step = Next;
  }
  return Step ? Step->Point : nullptr;
}

static void remember(LinkedThread &Self, StackStepKey Key,
                     const ReturnAddresses &Returns, CallPoint &Point) {
  uint32_t &Count = Self.Links->Points.StackSteps;
  if (Key.Value && (Returns.HasEnded || !Returns.Count ||
                    Count > MostStackSteps || !isUnderSizeCap(Self)))
    return;
  for (unsigned I = 0;; ++I) {
    const uintptr_t *Word = I < Returns.Count ? Returns.Words[I] : nullptr;
    StackStep *Step = Self.Points.Steps.find(Key);
    if (!Step) {
      Step = Self.Points.Steps.add(
          {Key, Word, Word ? nullptr : &Point, nullptr}, Self);
      __atomic_add_fetch(&Count, Returns.Count != 0, __ATOMIC_RELAXED);
    }
    // A frame whose size varies may have had its caller's word elsewhere.
    if (!Step || !Word || Step->Word != Word)
      return;
    Key = {Step, *Word};
  }
}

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

__attribute__((noinline)) static CallPoint *
locatePoint(LinkedThread &Self, const StackStepKey &First, const Frame *Told) {
  Uninterrupted Guard;
  if (!Guard)
    return nullptr;
  ReturnAddresses Returns;
  Returns.Lowest = First.Value;
  Returns.Count = 0;
  Returns.HasEnded = false;
  Location Where = locateCaller(Self, Told, First.Value ? &Returns : nullptr);
  CallPoint *Point = Where.In ? pointAt(Self, Where) : nullptr;
  if (Point)
    remember(Self, First, Returns, *Point);
  return Point;
}

CallPoint *callingPoint(LinkedThread &Self, const Frame *Told) {
  StackStepKey First = {Self.Paths->BlocksMigrate ? &currentSpot(Self).slot()
                                                  : *Self.Position,
                        0};
  if (Self.process().Known.HasFlatCode)
    First.Value = addressOf(&First);
  if (CallPoint *Known = follow(Self.Points, First))
    return Known;
  return locatePoint(Self, First, Told);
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
