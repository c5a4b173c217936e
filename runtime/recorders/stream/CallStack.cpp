#include "CallStack.h"

#include "core/Locks.h"

namespace ppprofiler::rt {

static constexpr uint32_t FirstCapacity = 32;
/// So that a token fits in 32 bits.
static constexpr uint32_t GreatestCapacity = uint32_t{1} << 25;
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
  copyBytes(Calls, Stack.Calls, Stack.Depth * sizeof(OpenCall));
  Stack.Calls = Calls;
  Stack.Capacity = Capacity;
  return true;
}

bool growCallStack(StreamThread &Self, uint32_t More) {
  Uninterrupted Guard;
  return Guard && reserve(Self, Self.Stack.Depth + More);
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
    To.Calls[To.Depth] = {Call.Subject, UINT64_MAX, Progress};
  }
}

} // namespace ppprofiler::rt
