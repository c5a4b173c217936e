#include "CallStack.h"

#include "Trace.h"
#include "process/Locks.h"
#include "process/Thread.h"

namespace ppprofiler::rt {

static constexpr uint32_t FirstCapacity = 32;
/// So that a token fits in 32 bits.
static constexpr uint32_t GreatestCapacity = uint32_t{1} << 25;
static constexpr uint32_t MaxDepthSearched = 256;

static bool reserve(Thread &Self, uint32_t Wanted) {
  CallStack &Stack = Self.Stack;
  uint32_t Capacity = greater(2 * Wanted, FirstCapacity);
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

bool growCallStack(Thread &Self, uint32_t More) {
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

void inheritCallStack(Thread &Child, const Thread &Parent) {
  const CallStack &From = Parent.Stack;
  // A CSV file has no way to say that a call was open when it began.
  if (TheProcess.RecordingMode != Mode::Trace || !reserve(Child, From.Depth))
    return;
  CallStack &To = Child.Stack;
  for (; To.Depth < From.Depth; ++To.Depth) {
    OpenCall Call = From.Calls[To.Depth];
    if (!Call.Subject || !recordFunction(*const_cast<Function *>(Call.Subject)))
      return;
    To.Calls[To.Depth] = {Call.Subject, UINT64_MAX, TraceSink::Inherited};
  }
}

} // namespace ppprofiler::rt
