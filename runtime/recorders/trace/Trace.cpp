#include "Trace.h"

#include "arch/ProbeEntries.h"
#include "core/Locks.h"
#include "core/Usage.h"

namespace ppprofiler::rt {

// A thread's blocks start small, as most threads are short.
static constexpr uint64_t LeastBlock = 2048;
static constexpr uint64_t GreatestBlock = 65536;
/// So that the oldest block is a small part of the trace.
static constexpr uint64_t LeastBlocksInTrace = 16;
/// Time stands still in a block that begins while recording is stopped.
static constexpr uint64_t StoppedScale = 1;
static constexpr uint32_t NoEpoch = UINT32_MAX;
static constexpr uint64_t TickMask = (uint64_t{1} << format::EventTickBits) - 1;

bool TraceRecorder::beginRecording(Process &P) {
  if (!openProfile(P, format::Mode::Trace, P.Chosen.TraceSize + LeastCapacity))
    return false;
  State = {};
  format::ProcessRecord &Record = *P.recording().Record;
  Record.EventPs = State.Clock.start(P.Clock);
  Record.MinDurationNs = P.Chosen.MinDurationNs;
  State.MinDurationTicks = arch::fixedPointRatio(
      Record.MinDurationNs,
      max(State.Clock.tickScale(State.Clock.read()), uint64_t{1} << 20));
  return true;
}

void TraceRecorder::giveUpCycleCounter(Process &) {
  State.Clock.UsesCounter = false;
}

Recorder::Handler TraceRecorder::handler() const {
  return arch::ppprofilerTraceEntry;
}

void *TraceRecorder::enterFlat(Thread &Self, const Probe &) {
  Self.process().FirstLosses |= format::LossFlatCode;
  Self.recording().noteLoss(format::LossFlatCode);
  return nullptr;
}

Thread *TraceRecorder::makeThread(Process &P) {
  auto *Made = allocateThread<TraceThread>(P);
  if (Made)
    Made->Shared = &State;
  return Made;
}

bool TraceRecorder::beginThread(Thread &Self) {
  if (Self.ForkedFrom)
    inheritCallStack(own(Self), own(*Self.ForkedFrom), TraceSink::Inherited);
  return EventStream::beginThread(Self);
}

void TraceRecorder::checkpoint(Thread &Self) {
  EventStream::checkpoint(Self);
  Self.Record->AccountedNs = Self.process().Clock.now();
}

/// Gives a block the best known length of a tick.
static void refine(TraceBlock &Block, const TraceClock &Clock) {
  if (Clock.UsesCounter && Block.Record->TickScale != StoppedScale)
    Block.Record->TickScale = Clock.tickScale(Clock.read());
}

void TraceRecorder::flush(Process &P) {
  for (Thread *Each = P.recording().Threads; Each; Each = Each->Next)
    if (TraceBlock *Block = own(*Each).Block)
      refine(*Block, State.Clock);
}

static TraceBlock *makeBlock(TraceThread &Self, uint64_t Size) {
  auto *Made = Self.process().Memory.make<TraceBlock>();
  RecordBuilder<format::TraceBlockRecord> Record(
      Self.recording().File, Size - sizeof(format::TraceBlockRecord));
  if (!Made || !Record)
    return nullptr;
  Record->EventsOffset = sizeof(format::TraceBlockRecord);
  Made->Record = Record.publish(format::Tag::TraceBlock);
  Made->Limit = pointerAt<uint64_t>(addressOf(Made->Record) + Size);
  Self.Shared->Size += Size;
  return Made;
}

static TraceBlock *reuseOldestBlock(TraceThread &Self) {
  TraceBlock *Oldest = Self.Shared->OldestBlock;
  Self.Shared->OldestBlock = Oldest->Newer;
  if (Oldest->Record->Sequence)
    Self.recording().noteLoss(format::LossTraceStart);
  __atomic_store_n(&Oldest->Record->Sequence, 0, __ATOMIC_RELEASE);
  return Oldest;
}

static void retire(TraceThread &Self, TraceBlock &Block) {
  Block.Newer = nullptr;
  Block.Epoch = Block.FastEntryEpoch = Block.FastExitEpoch = NoEpoch;
  (Self.Shared->OldestBlock ? Self.Shared->NewestBlock->Newer
                            : Self.Shared->OldestBlock) = &Block;
  Self.Shared->NewestBlock = &Block;
}

/// A thread that finds no full block gets a small one beyond the limit.
static TraceBlock *takeBlock(TraceThread &Self, bool &IsFresh) {
  ProcessLock Lock(Self.process());
  uint64_t Limit = Self.process().Chosen.TraceSize;
  uint64_t Size = LeastBlock;
  if (TraceBlock *Last = Self.Block) {
    // One that was cut short, as by each stop and start, asks for less.
    uint64_t Used =
        addressOf(min(Last->Cursor, Last->Limit)) - addressOf(Last->Record);
    Size = min(alignUp(max(Used * 4, LeastBlock / 4), CacheLine),
               min(GreatestBlock, Limit / LeastBlocksInTrace & ~uint64_t{63}));
    refine(*Last, Self.Shared->Clock);
    retire(Self, *Last);
  }
  bool HasRoom = Self.Shared->Size + Size <= Limit &&
                 !Self.recording().File.isNearlyFull();
  Self.Block =
      HasRoom || !Self.Shared->OldestBlock ? makeBlock(Self, Size) : nullptr;
  IsFresh = Self.Block != nullptr;
  if (!Self.Block && Self.Shared->OldestBlock)
    Self.Block = reuseOldestBlock(Self);
  return Self.Block;
}

static void writeOpenCalls(const CallStack &Stack, uint32_t Depth,
                           TraceBlock &Block) {
  uint64_t Count = min<uint64_t>(Depth, (Block.Limit - Block.Cursor) / 4);
  for (const OpenCall *Call = Stack.Calls; Call < Stack.Calls + Count; ++Call) {
    if (!Call->Subject)
      return;
    __uint128_t Ticks = lessOrZero(Block.StartTicks, Call->Mark);
    uint64_t AgeUs =
        static_cast<uint64_t>(Ticks * Block.Record->TickScale >> 32) / 1000;
    *Block.Cursor++ =
        TraceSink::encode(format::EventKind::Open, Call->Subject->Id) |
        min(AgeUs, TickMask);
  }
}

static void writeBlockStart(TraceThread &Writer, TraceBlock &Block,
                            uint32_t Depth) {
  format::TraceBlockRecord &Record = *Block.Record;
  const RecordingClock &Clock = Writer.process().Clock;
  Moment Now = Writer.Shared->Clock.read();
  Record.Thread = Writer.Record->Self;
  Record.StartTicks = Block.StartTicks = Now.Ticks;
  Record.StartNs = Writer.Record->AccountedNs =
      Clock.StoppedAtNs ? Clock.StoppedAtNs : Now.MonotonicNs - Clock.PausedNs;
  Record.TickScale =
      Clock.StoppedAtNs ? StoppedScale : Writer.Shared->Clock.tickScale(Now);
  Record.Depth = Depth;
  Block.Cursor = reinterpret_cast<uint64_t *>(&Record + 1);
  writeOpenCalls(Writer.Stack, Depth, Block);
  __atomic_store_n(&Record.Sequence, ++Writer.BlocksBegun, __ATOMIC_RELEASE);
}

static void clearEvents(TraceBlock &Block) {
  // A live reader must see that the block is withdrawn before it sees a change.
  __atomic_thread_fence(__ATOMIC_RELEASE);
  auto *First = reinterpret_cast<uint64_t *>(Block.Record + 1);
  zeroBytes(First, (Block.Limit - First) * sizeof(uint64_t));
}

static uint64_t innermostMark(const CallStack &Stack, uint32_t Depth) {
  return Depth ? Stack.Calls[Depth - 1].Mark : 0;
}

// A thread may stay in its open calls for long, so they are written for it now.
void TraceRecorder::reset(Process &P) {
  for (TraceBlock *Block = State.OldestBlock; Block; Block = Block->Newer)
    Block->Record->Sequence = 0;
  for (Thread *Any = P.recording().Threads; Any; Any = Any->Next) {
    TraceThread *Each = &own(*Any);
    if (Each->Block)
      Each->Block->Record->Sequence = 0;
    if (Each->Restart)
      Each->Restart->Record->Sequence = 0;
    Each->BlocksBegun = 0;
    uint32_t Depth = Each->Stack.Depth;
    if (Depth == 0)
      continue;
    if (Each->Restart)
      clearEvents(*Each->Restart);
    else
      Each->Restart = makeBlock(*Each, LeastBlock);
    if (Each->Restart) {
      Each->MarkAtRestart = innermostMark(Each->Stack, Depth);
      writeBlockStart(*Each, *Each->Restart, Depth);
    }
  }
}

/// A thread that ran on during a reset has lost events since its open calls
/// were written, so its trace starts afresh.
static void checkRestart(TraceThread &Self, uint32_t Depth) {
  ProcessLock Lock(Self.process());
  if (!Self.Restart)
    return;
  format::TraceBlockRecord &Record = *Self.Restart->Record;
  if (Self.BlocksBegun == 0 || Record.Depth != Depth ||
      Self.MarkAtRestart != innermostMark(Self.Stack, Depth))
    Record.Sequence = Self.BlocksBegun = 0;
  retire(Self, *Self.Restart);
  Self.Restart = nullptr;
}

static TraceBlock *beginBlock(TraceThread &Self, uint32_t Depth) {
  checkRestart(Self, Depth);
  bool IsFresh = false;
  TraceBlock *Block = takeBlock(Self, IsFresh);
  if (!Block)
    return nullptr;
  if (!IsFresh)
    clearEvents(*Block);
  if (Self.process().isRecordingProcess()) {
    os::readThreadName(Self.Record->Name);
    updateCpuTime(Self, Self.process().Clock.now());
  }
  Block->Epoch = Self.recording().Epoch;
  bool IsPlain =
      Self.Shared->Clock.UsesCounter && !Self.process().Clock.isStopped();
  Block->FastEntryEpoch = IsPlain ? Block->Epoch : NoEpoch;
  Block->FastExitEpoch =
      Self.Shared->MinDurationTicks ? NoEpoch : Block->FastEntryEpoch;
  writeBlockStart(Self, *Block, Depth);
  return Block;
}

void TraceSink::appendSlowly(TraceThread &Self, OpenCall &Call, uint64_t Event,
                             uint64_t Ticks, Progress Step) {
  Uninterrupted Guard;
  TraceBlock *Block = Guard ? Self.Block : nullptr;
  // An event from before the block began is put at its start.
  bool Fits = Block && Block->Epoch == Self.recording().Epoch &&
              Block->Cursor < Block->Limit && Ticks <= Block->StartTicks &&
              ticks(Self) >= Block->StartTicks;
  if (Guard && !Fits)
    Block = beginBlock(Self, Self.Stack.Depth - (Step == Entering ? 1 : 0));
  if (Block) {
    write(Block->Cursor++, Event, Call, Step);
    return;
  }
  Self.recording().noteLoss(format::LossCalls);
  // The gap makes a reader take the stack from the next block.
  if (Guard)
    ++Self.BlocksBegun;
}

bool TraceSink::settle(OpenCall &Call) {
  if (uintptr_t Step = Call.Progress & (Entering | Leaving)) {
    bool WasWritten = *pointerAt<uint64_t>(Call.Progress - Step) != 0;
    Call.Progress = WasWritten == (Step == Entering) ? Inherited : 0;
  }
  return Call.Progress != 0;
}

bool TraceSink::takeBack(TraceThread &Self, OpenCall &Call) {
  auto *Slot = pointerAt<uint64_t>(Call.Progress);
  TraceBlock *Block = Self.Block;
  if (!Block || Block->Cursor != Slot + 1)
    return false;
  uint64_t Entry = *Slot;
  Call.Progress |= Entering;
  signalFence();
  *Slot = 0;
  signalFence();
  Call.Progress = 0;
  if (arch::replaceIfEqual(Block->Cursor, Slot + 1, Slot))
    return true;
  write(Slot, Entry, Call, Entering);
  return false;
}

} // namespace ppprofiler::rt
