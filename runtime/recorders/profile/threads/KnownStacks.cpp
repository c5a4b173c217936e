#include "KnownStacks.h"

#include "arch/Processor.h"

namespace ppprofiler::rt {

/// They take about 16 MB. A stack that needs more is unwound each time.
static constexpr uint32_t MostEntries = 1 << 18;

CallPoint *KnownStacks::find(const abi::Slot *Position, uintptr_t Depth) {
  Extent *Span = Extents.find({Depth});
  if (!Span)
    return nullptr;
  uint32_t Search = ++Searches;
  // The list only grows, so it is at least this long.
  uint32_t Most = Room;
  signalFence();
  const KnownFrame **List = Found;
  uint32_t Count = 0;
  const uintptr_t *Word = Span->Innermost;
  for (KnownFrame **Guess = &Span->LatestCaller;;) {
    uintptr_t Return = arch::withoutSignature(*Word);
    KnownFrame *Each = *Guess;
    if (!Each || Each->Return != Return)
      *Guess = Each = Frames.find({Return, 0});
    if (!Each || Count == Most)
      return nullptr;
    List[Count++] = Each;
    Guess = &Each->LatestCaller;
    if (Each->Varies)
      Each = Frames.find({Return, addressOf(Word)});
    if (!Each)
      return nullptr;
    uint32_t Distance = Each->Distance;
    if (!Distance)
      break;
    Word += Distance;
    if (Word > Span->Outermost)
      return nullptr;
  }

  Stage *At = Stages.find({Position, nullptr, addressOf(Word), nullptr});
  while (At && Count) {
    const KnownFrame *Inner = List[--Count];
    const Step *Next = At->Latest;
    if (!Next || Next->Inner != Inner)
      At->Latest = Next = Steps.find({At, Inner});
    At = Next ? Next->To : nullptr;
  }
  signalFence();
  return At && Search == Searches ? At->Point : nullptr;
}

KnownStacks::Lesson::Lesson(KnownStacks &Known, PathThread &Self,
                            const abi::Slot *Position, uintptr_t Depth,
                            uint32_t &Entries)
    : ReturnAddresses(Depth, nullptr, 0), Known(Known), Self(Self),
      Position(Position), Entries(Entries) {
  if (!Known.Room)
    grow();
  Words = Known.Words;
  Room = Known.Room;
}

void KnownStacks::Lesson::grow() {
  constexpr uint32_t FirstRoom = 32;
  uint32_t Larger = max(Known.Room * 2, FirstRoom);
  void *Found = Self.allocateMemory(Larger * sizeof(uintptr_t));
  void *Unwound = Self.allocateMemory(Larger * sizeof(uintptr_t));
  if (!Found || !Unwound)
    return;
  Known.Found = static_cast<const KnownFrame **>(Found);
  Known.Words = static_cast<const uintptr_t **>(Unwound);
  Known.Room = Larger;
}

template <typename Key, typename Entry>
Entry *KnownStacks::Lesson::findOrAdd(Map<Key, Entry> &Table,
                                      const Key &Wanted) {
  if (Entry *Old = Table.find(Wanted))
    return Old;
  if (Entries >= MostEntries || !isUnderSizeCap(Self))
    return nullptr;
  __atomic_add_fetch(&Entries, 1, __ATOMIC_RELAXED);
  return Table.findOrAdd(Wanted, Self);
}

const KnownStacks::KnownFrame *KnownStacks::Lesson::learnFrame(unsigned Index) {
  uintptr_t Return = arch::withoutSignature(*Words[Index]);
  uint32_t Distance = Index + 1 < Count ? Words[Index + 1] - Words[Index] : 0;
  bool IsNew = !Known.Frames.find({Return, 0});
  KnownFrame *Own = findOrAdd(Known.Frames, {Return, 0});
  if (!Own)
    return nullptr;
  if (IsNew)
    Own->Distance = Distance;
  Own->Varies |= Own->Distance != Distance;
  if (KnownFrame *Here =
          Own->Varies
              ? findOrAdd(Known.Frames, {Return, addressOf(Words[Index])})
              : nullptr)
    Here->Distance = Distance;
  return Own;
}

void KnownStacks::Lesson::reach(unsigned Index, const Location &Where) {
  if (HasEnded || SkipsFrames)
    return;
  for (; Index + Followed < Count; ++Followed) {
    if (!Followed)
      Reached = findOrAdd(Known.Stages, {Position, nullptr,
                                         addressOf(Words[Count - 1]), nullptr});
    const KnownFrame *Inner =
        Reached ? learnFrame(Count - 1 - Followed) : nullptr;
    Stage *To = Inner ? findOrAdd(Known.Stages, {Where.In, Where.At.Running,
                                                 Where.At.Place, Inner})
                      : nullptr;
    if (Step *Taken = To ? findOrAdd(Known.Steps, {Reached, Inner}) : nullptr)
      Taken->To = To;
    Reached = To;
  }
}

void KnownStacks::Lesson::finish(CallPoint *Point) {
  if (HasEnded && Count == Room)
    grow();
  if (!Point || !Reached || Followed < Count)
    return;
  Reached->Point = Point;
  if (Extent *Span = findOrAdd(Known.Extents, {Lowest})) {
    Span->Innermost = Words[0];
    if (Words[Count - 1] > Span->Outermost)
      Span->Outermost = Words[Count - 1];
  }
}

} // namespace ppprofiler::rt
