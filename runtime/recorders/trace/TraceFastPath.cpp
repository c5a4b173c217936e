// The usual entry and exit of trace mode, with no call and few registers. What
// these turn down goes the general way, through EventStream, whose order of
// stores they keep.

#include "Trace.h"

namespace ppprofiler::rt {

static bool isUsable(const Thread &Self, const TraceBlock *Block,
                     uint32_t TraceBlock::*Epoch) {
  return Block && Block->*Epoch == Self.recording().Epoch;
}

/// Null if the event does not fit the block.
static uint64_t *takeWordAt(TraceBlock &Block, uint64_t Offset) {
  if (Offset >> format::EventTickBits)
    return nullptr;
  uint64_t *Word = arch::takeSlot(Block.Cursor);
  return Word < Block.Limit ? Word : nullptr;
}

/// Null unless an entry of that code at Place needs nothing but its event.
static const Code *plainCode(TraceThread &Self, OpenCall &Place,
                             const abi::Layout &Layout) {
  const Code *Running = __atomic_load_n(&Place.LastPlain, __ATOMIC_RELAXED);
  if (__builtin_expect(Running && Running->Hash == Layout.Hash, true))
    return Running;
  Running = knownCode(Self.process().Known, Layout);
  const Function *Subject = Running ? Running->Scopes[0].Subject : nullptr;
  if (!Subject || !Subject->isRecordedIn(Self.Generation) ||
      !TraceSink::canName(*Subject) || Running->MayJump ||
      !fits(*Running, Place))
    return nullptr;
  return Place.LastPlain = Running;
}

static void *tryEntry(TraceThread &Self, const abi::Slot &From,
                      const abi::Event &What) {
  TraceBlock *Block = Self.Block;
  uint32_t Depth = Self.Stack.Depth;
  if (!isUsable(Self, Block, &TraceBlock::FastEntryEpoch) ||
      Depth >= Self.Stack.Capacity || depthOf(From) == UnknownDepth ||
      (Depth && Self.Stack.Calls[Depth - 1].Base > depthOf(From)))
    return nullptr;
  OpenCall *Call = &Self.Stack.Calls[Depth];
  const Code *Running = plainCode(Self, *Call, layoutOf(What));
  if (!Running)
    return nullptr;
  const Function *Subject = Running->Scopes[0].Subject;
  uint64_t Ticks = arch::readCycleCounter();
  uint64_t Offset = Ticks - Block->StartTicks;
  uint64_t *Word = takeWordAt(*Block, Offset);
  if (!Word)
    return nullptr;

  abi::BlockHeader *Header = Call->Block;
  Self.Stack.LastTicks = Ticks;
  *Self.Position = &slotOf(*Header, 0);
  signalFence();
  Self.Stack.Depth = Depth + 1;
  signalFence();
  Call = &Self.Stack.Calls[Depth];
  Call->Base = Depth;
  Call->Scope = 0;
  Call->Subject = Subject;
  Call->Mark = Ticks;
  TraceSink::write(
      Word, TraceSink::encode(format::EventKind::Enter, Subject->Id) | Offset,
      *Call, TraceSink::Entering);
  return Header;
}

static void *tryExit(TraceThread &Self, abi::BlockHeader &Header) {
  TraceBlock *Block = Self.Block;
  uint32_t Depth = Self.Stack.Depth - 1;
  if (!isUsable(Self, Block, &TraceBlock::FastExitEpoch) || !Self.Stack.Depth ||
      depthOf(Header) != Depth)
    return nullptr;
  uint64_t Ticks = arch::readCycleCounter();
  uint64_t Offset = Ticks - Block->StartTicks;
  uint64_t *Word = takeWordAt(*Block, Offset);
  if (!Word)
    return nullptr;

  Self.Stack.LastTicks = Ticks;
  TraceSink::write(Word, TraceSink::encode(format::EventKind::Exit, 0) | Offset,
                   Self.Stack.Calls[Depth], TraceSink::Leaving);
  signalFence();
  Self.Stack.Depth = Depth;
  return &Header;
}

extern "C" void *ppprofilerTryTrace(void *Context, uint64_t,
                                    const abi::Event *What) {
  auto *Self = static_cast<TraceThread *>(Local.Self);
  // Requests and the events of flat code have no steps.
  if (!Self || What->StepCount != 1)
    return nullptr;
  if (What->Kind == abi::EventKind::Steps)
    return What->Flags & abi::EventEnds && leaves(stepsOf(*What)[0])
               ? tryExit(*Self, *static_cast<abi::BlockHeader *>(Context))
               : nullptr;
  return tryEntry(*Self,
                  What->Kind == abi::EventKind::Entry
                      ? **Local.Position
                      : *static_cast<abi::Slot *>(Context),
                  *What);
}

} // namespace ppprofiler::rt
