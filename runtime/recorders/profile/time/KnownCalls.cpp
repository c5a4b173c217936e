#include "KnownCalls.h"

#include "recorders/profile/paths/PathThread.h"

namespace ppprofiler::rt {

static constexpr uint32_t MostStacks = 2048;
static constexpr uint32_t MostStacksAlike = 16;

/// Its Count return addresses follow it, the innermost first.
struct KnownCalls::Stack {
  struct Return {
    const uintptr_t *Word;
    uintptr_t Address;
  };

  Stack *Older;
  format::TimeRecord *Record;
  uint64_t Count;

  Return *returns() { return reinterpret_cast<Return *>(this + 1); }

  /// Each word is read only once those inside it have matched, which shows that
  /// its frame is there.
  bool isCurrent() {
    for (uint64_t I = 0; I < Count; ++I)
      if (*returns()[I].Word != returns()[I].Address)
        return false;
    return true;
  }
};

format::TimeRecord *KnownCalls::find(const CallKey &Key) const {
  const Alike *Known = Calls.find(Key);
  for (Stack *Each = Known ? Known->Newest : nullptr; Each; Each = Each->Older)
    if (Each->isCurrent())
      return Each->Record;
  return nullptr;
}

bool KnownCalls::hasRoomFor(const CallKey &Key) const {
  const Alike *Known = Calls.find(Key);
  return (!Key.StackDepth || StackCount < MostStacks) &&
         (!Known || Known->Count < MostStacksAlike);
}

void KnownCalls::add(PathThread &Self, const CallKey &Key,
                     const ReturnAddresses &Returns,
                     format::TimeRecord &Record) {
  Alike *Known = Calls.findOrAdd(Key, Self);
  auto *Added =
      Known ? Self.make<Stack>(Returns.Count * sizeof(Stack::Return)) : nullptr;
  if (!Added)
    return;
  *Added = {Known->Newest, &Record, Returns.Count};
  for (unsigned I = 0; I < Returns.Count; ++I)
    Added->returns()[I] = {Returns.Words[I], *Returns.Words[I]};
  Known->Newest = Added;
  ++Known->Count;
  StackCount += Key.StackDepth != 0;
}

} // namespace ppprofiler::rt
