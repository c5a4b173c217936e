#include "format/Trace.h"

#include "support/Progress.h"
#include <algorithm>

using namespace llvm;

namespace ppprofiler {
namespace {

struct TraceEvent {
  format::EventKind Kind;
  format::Id Function;
  uint64_t Ticks;

  explicit TraceEvent(uint64_t Word)
      : Kind(static_cast<format::EventKind>(
            Word >> (format::EventTickBits + format::EventFunctionBits))),
        Function(static_cast<format::Id>(Word >> format::EventTickBits) &
                 maskTrailingOnes<format::Id>(format::EventFunctionBits)),
        Ticks(Word & maskTrailingOnes<uint64_t>(format::EventTickBits)) {}

  bool isTimed() const {
    return Kind == format::EventKind::Enter || Kind == format::EventKind::Exit;
  }
};

} // namespace

static ArrayRef<uint64_t> eventsOf(const format::TraceBlockRecord &Block) {
  assert(Block.EventsOffset <= Block.Header.Size &&
         "collectRecord refuses such a block");
  const char *Start = reinterpret_cast<const char *>(&Block);
  return {reinterpret_cast<const uint64_t *>(Start + Block.EventsOffset),
          (Block.Header.Size - Block.EventsOffset) / sizeof(uint64_t)};
}

static uint64_t timeOf(const format::TraceBlockRecord &Block, uint64_t Ticks) {
  // Ticks * TickScale / 2^32, whose product does not fit in 64 bits.
  uint64_t Fraction = Lo_32(Block.TickScale);
  return Block.StartNs + Ticks * Hi_32(Block.TickScale) +
         Hi_32(Ticks) * Fraction + Hi_32(Lo_32(Ticks) * Fraction);
}

namespace {

class ThreadReplay {
public:
  ThreadReplay(const FunctionLabels &Labels, TraceVisitor &Visitor,
               uint64_t StartNs)
      : Labels(Labels), Visitor(Visitor), NowNs(StartNs) {}

  /// No event of the block is later than LimitNs.
  void play(const format::TraceBlockRecord &Block, uint64_t LimitNs) {
    // A block that a signal handler began may count a call whose event is half
    // written, so its depth is second best.
    if (Sequence == 0 || Block.Sequence != Sequence + 1)
      resume(Block, LimitNs);
    Sequence = Block.Sequence;
    for (uint64_t Word : eventsOf(Block)) {
      TraceEvent Event(Word);
      if (!Event.isTimed())
        continue;
      advanceTo(std::min(timeOf(Block, Event.Ticks), LimitNs));
      if (Event.Kind == format::EventKind::Enter)
        push({labelOf(Event.Function), NowNs, NowNs, true}, 1);
      else if (!Stack.empty())
        popOne();
    }
  }

  void advanceTo(uint64_t Ns) { NowNs = std::max(NowNs, Ns); }

  void leaveAll() {
    for (; !Stack.empty(); Stack.pop_back())
      Visitor.leave(Stack.back().Call, NowNs, false);
    Depth = 0;
  }

private:
  struct Frame {
    TracedCall Call;
    /// More than 1 for the open calls that a block had no room to name.
    uint64_t Calls;
  };

  Label labelOf(format::Id Function) const {
    const Label *Known = Labels.ById.find(Function);
    return Known ? *Known : Labels.Unknown;
  }

  void push(const TracedCall &Call, uint64_t Calls) {
    assert(Calls && "a frame stands for at least one call");
    Stack.push_back({Call, Calls});
    Depth += Calls;
    Visitor.enter(Call);
  }

  void popOne() {
    assert(!Stack.empty() && Depth >= Stack.back().Calls &&
           "Depth is the sum of the calls on the stack");
    --Depth;
    if (--Stack.back().Calls)
      return;
    Visitor.leave(Stack.back().Call, NowNs, true);
    Stack.pop_back();
  }

  /// Takes up the thread after a gap, from the block's own account of the
  /// stack.
  void resume(const format::TraceBlockRecord &Block, uint64_t LimitNs) {
    leaveAll();
    advanceTo(std::min(Block.StartNs, LimitNs));
    for (uint64_t Word : eventsOf(Block)) {
      TraceEvent Event(Word);
      if (Event.isTimed() || Depth == Block.Depth)
        break;
      if (Event.Kind == format::EventKind::Open)
        push({labelOf(Event.Function), NowNs,
              lessOrZero(NowNs, Event.Ticks * 1000), false},
             1);
    }
    if (Depth < Block.Depth)
      push({Labels.Unknown, NowNs, NowNs, false}, Block.Depth - Depth);
  }

  const FunctionLabels &Labels;
  TraceVisitor &Visitor;
  std::vector<Frame> Stack;
  uint64_t Depth = 0;
  uint64_t Sequence = 0;
  uint64_t NowNs;
};

} // namespace

static uint64_t lastEventNs(const format::TraceBlockRecord &Block) {
  for (uint64_t Word : reverse(eventsOf(Block)))
    if (TraceEvent Event(Word); Event.isTimed())
      return timeOf(Block, Event.Ticks);
  return Block.StartNs;
}

Trace::Trace(const Recording &File, const ProcessRecords &Records,
             const FunctionLabels &Labels)
    : File(File), Records(Records), Labels(Labels),
      Blocks(Records.Threads.size()),
      EndNs(std::max(Records.Process->EndNs, startNs())),
      CompleteSinceNs(startNs()) {
  IdMap<size_t> ThreadIndex;
  for (size_t Index = 0; Index < Blocks.size(); ++Index)
    ThreadIndex.set(Records.Threads[Index]->Self, Index);
  // Sorting copies of the keys leaves the file's pages alone.
  std::vector<std::pair<uint64_t, const format::TraceBlockRecord *>> Ordered;
  for (const format::TraceBlockRecord *Block : Records.Blocks) {
    if (Block->Sequence)
      Ordered.emplace_back(Block->Sequence, Block);
    File.noteRead(Block->Header.Size);
  }
  std::sort(Ordered.begin(), Ordered.end());

  std::vector<uint64_t> LastSequence(Blocks.size());
  for (auto [Sequence, Block] : Ordered) {
    File.noteRead(Block->Header.Size);
    const size_t *Index = ThreadIndex.find(Block->Thread);
    if (!Index)
      continue;
    if (Sequence != std::exchange(LastSequence[*Index], Sequence) + 1)
      CompleteSinceNs = std::max(CompleteSinceNs, Block->StartNs);
    Blocks[*Index].push_back(Block);
  }
  if (!Records.Process->EndNs)
    for (const auto &OfThread : Blocks)
      if (!OfThread.empty())
        EndNs = std::max(EndNs, lastEventNs(*OfThread.back()));
  CompleteSinceNs = std::min(CompleteSinceNs, EndNs);
}

uint64_t Trace::overwrittenNs(size_t Thread, uint64_t SinceNs) const {
  assert(Thread < threads() && "no such thread");
  if (Blocks[Thread].empty() || Blocks[Thread].front()->Sequence == 1)
    return 0;
  return lessOrZero(
      Blocks[Thread].front()->StartNs,
      std::max({SinceNs, startNs(), Records.Threads[Thread]->StartNs}));
}

void Trace::replay(size_t Thread, TraceVisitor &Visitor) const {
  assert(Thread < threads() && "no such thread");
  assert(Labels.Unknown != NoLabel && "the labels come from a catalog");
  ArrayRef<const format::TraceBlockRecord *> Rest = Blocks[Thread];
  Progress Shown("Reading a thread's events", Rest.size());
  ThreadReplay Replay(Labels, Visitor, startNs());
  for (; !Rest.empty(); Rest = Rest.drop_front()) {
    const format::TraceBlockRecord &Block = *Rest.front();
    uint64_t LimitNs = EndNs;
    if (Rest.size() > 1 && Rest[1]->StartNs >= Block.StartNs)
      LimitNs = std::min(LimitNs, Rest[1]->StartNs);
    Replay.play(Block, LimitNs);
    File.noteRead(Block.Header.Size);
    Shown.advance();
  }
  if (!(Records.Threads[Thread]->Flags & format::ThreadEnded))
    Replay.advanceTo(EndNs);
  Replay.leaveAll();
}

} // namespace ppprofiler
