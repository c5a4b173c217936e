#include "CallStack.h"

#include "core/Locks.h"

namespace ppprofiler::rt {

static constexpr uint32_t FirstCapacity = 32;
/// A block has 24 bits for its depth.
static constexpr uint32_t GreatestCapacity = (uint32_t{1} << 24) - 1;
static constexpr uint32_t MaxDepthSearched = 256;

static bool reserve(StreamThread &Self, uint32_t Wanted) {
  CallStack &Stack = Self.Stack;
  uint32_t Capacity = max(2 * Wanted, FirstCapacity);
  auto *Calls = Capacity > GreatestCapacity
                    ? nullptr
                    : static_cast<OpenCall *>(
                          Self.allocateMemory(Capacity * sizeof(OpenCall)));
  if (!Calls)
    return false;
  copyBytes(Calls, Stack.Calls, Stack.Capacity * sizeof(OpenCall));
  Stack.Calls = Calls;
  Stack.Capacity = Capacity;
  return true;
}

bool growCallStack(StreamThread &Self, uint32_t More) {
  if (Self.Stack.Depth + More < Self.Stack.Capacity)
    return true;
  Uninterrupted Guard;
  return Guard && reserve(Self, Self.Stack.Depth + More);
}

// The old block stays, as a function on another stack may still be using it.
static bool growBlock(StreamThread &Self, uint32_t Depth, const Code &Running) {
  uint32_t Room = 4;
  while (Room <= max(Running.SlotCount, Running.CounterCount))
    Room *= 2;
  Uninterrupted Guard;
  auto *Counters = static_cast<uint64_t *>(
      Guard ? Self.allocateMemory(sizeof(abi::BlockHeader) +
                                  Room * (sizeof(uint64_t) + sizeof(abi::Slot)))
            : nullptr);
  if (!Counters)
    return false;
  auto *Block = reinterpret_cast<abi::BlockHeader *>(Counters + Room);
  Block->Position = Self.Position;
  Block->DepthPlusOne = Depth + 1;
  for (uint32_t I = 0; I < Room; ++I) {
    abi::Slot &Own = slotOf(*Block, I);
    Own = {abi::RefusesAllKeys,
           static_cast<abi::Relative>(addressOf(Block) - addressOf(&Own)), 0};
  }
  Self.Stack.Calls[Depth].Block = Block;
  Self.Stack.Calls[Depth].Room = Room;
  return true;
}

abi::BlockHeader *blockOnTop(StreamThread &Self, const Code &Running,
                             uint32_t More) {
  uint32_t Depth = Self.Stack.Depth;
  if (!growCallStack(Self, More) || (!fits(Running, Self.Stack.Calls[Depth]) &&
                                     !growBlock(Self, Depth, Running)))
    return nullptr;
  return Self.Stack.Calls[Depth].Block;
}

bool ensureRecorded(StreamThread &Self, Function &Subject) {
  if (Subject.isRecordedIn(Self.Generation))
    return true;
  if (Self.LostCalls)
    return false;
  Uninterrupted Guard;
  if (!Guard)
    return false;
  ProcessLock Lock(Self.process());
  return recordFunction(Self.process(), Subject);
}

bool mayRecurse(const CallStack &Stack, uint32_t Depth,
                const Function *Subject) {
  if (Depth > MaxDepthSearched)
    return true;
  while (Depth > 0)
    if (Stack.Calls[--Depth].Subject == Subject)
      return true;
  return false;
}

void inheritCallStack(StreamThread &Child, const StreamThread &Parent,
                      uintptr_t Progress) {
  const CallStack &From = Parent.Stack;
  if (!reserve(Child, From.Depth))
    return;
  CallStack &To = Child.Stack;
  for (; To.Depth < From.Depth; ++To.Depth) {
    OpenCall Call = From.Calls[To.Depth];
    if (!Call.Subject ||
        !recordFunction(Child.process(), *const_cast<Function *>(Call.Subject)))
      return;
    Call.Mark = UINT64_MAX;
    Call.Progress = Progress;
    // The child's recording may not name it yet.
    Call.LastPlain = nullptr;
    To.Calls[To.Depth] = Call;
  }
}

} // namespace ppprofiler::rt
