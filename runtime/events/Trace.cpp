#include "Trace.h"

#include "process/Locks.h"

namespace ppprofiler::rt {

TraceClock TheTraceClock;

// A thread's blocks start small, as most threads are short.
static constexpr uint64_t LeastBlock = 2048;
static constexpr uint64_t GreatestBlock = 65536;
/// So that the oldest block is a small part of the trace.
static constexpr uint64_t LeastBlocksInTrace = 16;
/// Time stands still in a block that begins while recording is stopped.
static constexpr uint64_t StoppedScale = 1;
static constexpr uint32_t NoEpoch = UINT32_MAX;
static constexpr uint64_t CalibrationNs = 40'000;
static constexpr uint64_t TickMask = (uint64_t{1} << format::EventTickBits) - 1;

uint64_t TraceSink::clockTicks() { return readMonotonic(); }

namespace {

struct Moment {
  uint64_t Ticks;
  uint64_t MonotonicNs;
};

} // namespace

/// The two clocks, read together. An interruption between them is retried.
static Moment readMoment() {
  constexpr uint64_t CloseEnoughTicks = 1000;
  constexpr unsigned MaxTries = 4;
  if (!TheTraceClock.UsesCounter) {
    uint64_t Now = TraceSink::ticks();
    return {Now, Now};
  }
  for (unsigned Try = 1;; ++Try) {
    uint64_t Before = readTimeStampCounter();
    uint64_t Now = readClock(CLOCK_MONOTONIC);
    uint64_t Span = readTimeStampCounter() - Before;
    if (Span < CloseEnoughTicks || Try == MaxTries)
      return {Before + Span / 2, Now};
  }
}

static uint64_t tickScale(Moment Now) {
  uint64_t Ticks = Now.Ticks - TheTraceClock.OriginTicks;
  uint64_t Nanoseconds = Now.MonotonicNs - TheTraceClock.OriginNs;
  if (!TheTraceClock.UsesCounter || Nanoseconds >> 32 >= Ticks)
    return uint64_t{1} << 32;
  return greater(fixedPointRatio(Nanoseconds, Ticks), uint64_t{1});
}

void startTraceClock() {
  TheTraceClock.UsesCounter = timeStampCounterIsSound();
  Moment Origin = readMoment();
  TheTraceClock.OriginTicks = Origin.Ticks;
  TheTraceClock.OriginNs = Origin.MonotonicNs;
  // The wait for a first measure of the tick also measures the cost of a read.
  constexpr unsigned ReadsPerRound = 64;
  constexpr unsigned MaxRounds = 1000;
  Moment Now = Origin;
  uint64_t Reads = 0;
  while (Now.MonotonicNs - Origin.MonotonicNs < CalibrationNs &&
         Reads < uint64_t{ReadsPerRound} * MaxRounds) {
    for (unsigned I = 0; I < ReadsPerRound; ++I, ++Reads)
      TraceSink::ticks();
    Now = readMoment();
  }
  format::ProcessRecord &Record = *recording().Record;
  Record.EventPs = (Now.MonotonicNs - Origin.MonotonicNs) * 1000 / Reads;
  Record.MinDurationNs = TheProcess.Chosen.MinDurationNs;
  TheTraceClock.MinDurationTicks = fixedPointRatio(
      Record.MinDurationNs, greater(tickScale(Now), uint64_t{1} << 20));
}

static void refine(TraceBlock &Block, uint64_t Scale) {
  if (TheTraceClock.UsesCounter && Block.Record->TickScale != StoppedScale)
    Block.Record->TickScale = Scale;
}

void refineTraceClock() {
  uint64_t Scale = tickScale(readMoment());
  for (Thread *Each = recording().Threads; Each; Each = Each->Next)
    if (Each->Block)
      refine(*Each->Block, Scale);
}

static TraceBlock *makeBlock(uint64_t Size) {
  Recording &Now = recording();
  auto *Made = TheProcess.Memory.make<TraceBlock>();
  RecordBuilder<format::TraceBlockRecord> Record(
      Now.File, Size - sizeof(format::TraceBlockRecord));
  if (!Made || !Record)
    return nullptr;
  Record->EventsOffset = sizeof(format::TraceBlockRecord);
  Made->Record = Record.publish(format::Tag::TraceBlock);
  Made->Limit = pointerAt<uint64_t>(addressOf(Made->Record) + Size);
  Now.TraceBytes += Size;
  return Made;
}

static TraceBlock *reuseOldestBlock() {
  Recording &Now = recording();
  TraceBlock *Oldest = Now.OldestBlock;
  Now.OldestBlock = Oldest->Newer;
  if (Oldest->Record->Sequence)
    noteLoss(format::LossTraceStart);
  __atomic_store_n(&Oldest->Record->Sequence, 0, __ATOMIC_RELEASE);
  return Oldest;
}

static void retire(TraceBlock &Block) {
  Recording &Now = recording();
  Block.Newer = nullptr;
  Block.Epoch = Block.FastEntryEpoch = Block.FastExitEpoch = NoEpoch;
  (Now.OldestBlock ? Now.NewestBlock->Newer : Now.OldestBlock) = &Block;
  Now.NewestBlock = &Block;
}

/// A thread that finds no full block gets a small one beyond the limit.
static TraceBlock *takeBlock(Thread &Self, bool &IsFresh) {
  ProcessLock Lock;
  Recording &Now = recording();
  uint64_t Limit = TheProcess.Chosen.TraceSize;
  uint64_t Size = LeastBlock;
  if (TraceBlock *Last = Self.Block) {
    Size = lesser(
        uint64_t{Last->Record->Header.Size} * 4,
        lesser(GreatestBlock, Limit / LeastBlocksInTrace & ~uint64_t{63}));
    refine(*Last, tickScale(readMoment()));
    retire(*Last);
  }
  bool HasRoom = Now.TraceBytes + Size <= Limit && !Now.File.isNearlyFull();
  Self.Block = HasRoom || !Now.OldestBlock ? makeBlock(Size) : nullptr;
  IsFresh = Self.Block != nullptr;
  if (!Self.Block && Now.OldestBlock)
    Self.Block = reuseOldestBlock();
  return Self.Block;
}

static void writeOpenCalls(const CallStack &Stack, uint32_t Depth,
                           TraceBlock &Block) {
  uint64_t Count = lesser<uint64_t>(Depth, (Block.Limit - Block.Cursor) / 4);
  for (const OpenCall *Call = Stack.Calls; Call < Stack.Calls + Count; ++Call) {
    if (!Call->Subject)
      return;
    __uint128_t Ticks = Block.StartTicks - lesser(Block.StartTicks, Call->Mark);
    uint64_t AgeUs =
        static_cast<uint64_t>(Ticks * Block.Record->TickScale >> 32) / 1000;
    *Block.Cursor++ =
        TraceSink::encode(format::EventKind::Open, Call->Subject->Id) |
        lesser(AgeUs, TickMask);
  }
}

static void writeBlockStart(Thread &Writer, TraceBlock &Block, uint32_t Depth) {
  format::TraceBlockRecord &Record = *Block.Record;
  Moment Now = readMoment();
  Record.Thread = Writer.Record->Self;
  Record.StartTicks = Block.StartTicks = Now.Ticks;
  Record.StartNs = Writer.Record->AccountedNs =
      TheProcess.StoppedAtNs ? TheProcess.StoppedAtNs
                             : Now.MonotonicNs - TheProcess.PausedNs;
  Record.TickScale = TheProcess.StoppedAtNs ? StoppedScale : tickScale(Now);
  Record.Depth = Depth;
  Block.Cursor = reinterpret_cast<uint64_t *>(&Record + 1);
  writeOpenCalls(Writer.Stack, Depth, Block);
  __atomic_store_n(&Record.Sequence, ++Writer.BlocksBegun, __ATOMIC_RELEASE);
}

static void clearEvents(TraceBlock &Block) {
  auto *First = reinterpret_cast<uint64_t *>(Block.Record + 1);
  zeroBytes(First, (Block.Limit - First) * sizeof(uint64_t));
}

static uint64_t innermostMark(const CallStack &Stack, uint32_t Depth) {
  return Depth ? Stack.Calls[Depth - 1].Mark : 0;
}

// A thread may stay in its open calls for long, so they are written for it now.
void restartTrace() {
  Recording &Now = recording();
  for (TraceBlock *Block = Now.OldestBlock; Block; Block = Block->Newer)
    Block->Record->Sequence = 0;
  for (Thread *Each = Now.Threads; Each; Each = Each->Next) {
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
      Each->Restart = makeBlock(LeastBlock);
    if (Each->Restart) {
      Each->MarkAtRestart = innermostMark(Each->Stack, Depth);
      writeBlockStart(*Each, *Each->Restart, Depth);
    }
  }
}

/// A thread that ran on during a reset has lost events since its open calls
/// were written, so its trace starts afresh.
static void checkRestart(Thread &Self, uint32_t Depth) {
  ProcessLock Lock;
  if (!Self.Restart)
    return;
  format::TraceBlockRecord &Record = *Self.Restart->Record;
  if (Self.BlocksBegun == 0 || Record.Depth != Depth ||
      Self.MarkAtRestart != innermostMark(Self.Stack, Depth))
    Record.Sequence = Self.BlocksBegun = 0;
  retire(*Self.Restart);
  Self.Restart = nullptr;
}

static TraceBlock *beginBlock(Thread &Self, uint32_t Depth) {
  checkRestart(Self, Depth);
  bool IsFresh = false;
  TraceBlock *Block = takeBlock(Self, IsFresh);
  if (!Block)
    return nullptr;
  if (!IsFresh)
    clearEvents(*Block);
  if (isRecordingProcess())
    refreshThreadRecord(Self);
  Block->Epoch = recording().Epoch;
  bool IsPlain = TheTraceClock.UsesCounter && !TheProcess.StoppedAtNs;
  Block->FastEntryEpoch = IsPlain ? Block->Epoch : NoEpoch;
  Block->FastExitEpoch =
      TheTraceClock.MinDurationTicks ? NoEpoch : Block->FastEntryEpoch;
  writeBlockStart(Self, *Block, Depth);
  return Block;
}

void TraceSink::appendSlowly(Thread &Self, OpenCall &Call, uint64_t Event,
                             uint64_t Ticks, Progress Step) {
  Uninterrupted Guard;
  TraceBlock *Block = Guard ? Self.Block : nullptr;
  // An event from before the block began is put at its start.
  bool Fits = Block && Block->Epoch == recording().Epoch &&
              Block->Cursor < Block->Limit && Ticks <= Block->StartTicks &&
              ticks() >= Block->StartTicks;
  if (Guard && !Fits)
    Block = beginBlock(Self, Self.Stack.Depth - (Step == Entering ? 1 : 0));
  if (Block) {
    write(Block->Cursor++, Event, Call, Step);
    return;
  }
  noteLoss(format::LossCalls);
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

bool TraceSink::takeBack(Thread &Self, OpenCall &Call) {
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
  if (replaceIfEqual(Block->Cursor, Slot + 1, Slot))
    return true;
  write(Slot, Entry, Call, Entering);
  return false;
}

} // namespace ppprofiler::rt
