// The usual entry and exit of trace mode, with no call and few registers. What
// these turn down goes the general way, through EventStream.

#include "Trace.h"

namespace ppprofiler::rt {

static bool isUsable(const Thread &Self, const TraceBlock *Block,
                     uint32_t TraceBlock::*Epoch) {
  return Block && Block->*Epoch == Self.recording().Epoch;
}

/// Null if the event does not fit the block.
static uint64_t *takeSlotAt(TraceBlock &Block, uint64_t Offset) {
  if (Offset >> format::EventTickBits)
    return nullptr;
  uint64_t *Slot = arch::takeSlot(Block.Cursor);
  return Slot < Block.Limit ? Slot : nullptr;
}

// These two must call nothing, as the stack is not aligned for them. Zero and
// false mean that they have changed nothing.

extern "C" abi::Token ppprofilerTryTraceEnter(const abi::Site *Probe) {
  auto *Self = static_cast<TraceThread *>(Local.Self);
  const auto *Known = static_cast<const Site *>(Probe->Known);
  if (!Self || !Known || Known->PlainGeneration != Self->Generation)
    return 0;
  TraceBlock *Block = Self->Block;
  uint32_t Depth = Self->Stack.Depth;
  if (!isUsable(*Self, Block, &TraceBlock::FastEntryEpoch) ||
      depthOfToken(Local.Current) != Depth || Depth >= Self->Stack.Capacity)
    return 0;
  uint64_t Ticks = arch::readCycleCounter();
  uint64_t Offset = Ticks - Block->StartTicks;
  uint64_t *Slot = takeSlotAt(*Block, Offset);
  if (!Slot)
    return 0;

  abi::Token Before = Local.Current;
  Self->Stack.LastTicks = Ticks;
  Local.Current = tokenOfDepth(Depth + 1) | abi::KeepFrame;
  signalFence();
  Self->Stack.Depth = Depth + 1;
  signalFence();
  OpenCall &Call = Self->Stack.Calls[Depth];
  const Function *Subject = Known->Steps[0];
  Call.Subject = Subject;
  Call.Mark = Ticks;
  TraceSink::write(
      Slot, TraceSink::encode(format::EventKind::Enter, Subject->Id) | Offset,
      Call, TraceSink::Entering);
  return exitToken(Depth, Before);
}

extern "C" bool ppprofilerTryTraceExit(abi::Token Token) {
  auto *Self = static_cast<TraceThread *>(Local.Self);
  if (!Self)
    return false;
  TraceBlock *Block = Self->Block;
  uint32_t Depth = depthOfExitToken(Token);
  if (!isUsable(*Self, Block, &TraceBlock::FastExitEpoch) ||
      Self->Stack.Depth != Depth + 1 || depthOfToken(Local.Current) <= Depth)
    return false;
  uint64_t Ticks = arch::readCycleCounter();
  uint64_t Offset = Ticks - Block->StartTicks;
  uint64_t *Slot = takeSlotAt(*Block, Offset);
  if (!Slot)
    return false;

  Self->Stack.LastTicks = Ticks;
  TraceSink::write(Slot, TraceSink::encode(format::EventKind::Exit, 0) | Offset,
                   Self->Stack.Calls[Depth], TraceSink::Leaving);
  signalFence();
  Self->Stack.Depth = Depth;
  signalFence();
  Local.Current = tokenAfterExit(Token);
  return true;
}

} // namespace ppprofiler::rt
