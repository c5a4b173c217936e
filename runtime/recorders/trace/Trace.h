// Trace mode: each thread appends events to a block of the file, with no lock.

#ifndef PPPROFILER_RECORDERS_TRACE_TRACE_H
#define PPPROFILER_RECORDERS_TRACE_TRACE_H

#include "TraceClock.h"
#include "recorders/stream/EventStream.h"

namespace ppprofiler::rt {

struct alignas(64) TraceBlock {
  uint64_t *Cursor;
  uint64_t *Limit;
  uint64_t StartTicks;
  /// The block may be written while this is the recording's. The other two say
  /// the same for the fast paths.
  uint32_t Epoch;
  uint32_t FastEntryEpoch;
  uint32_t FastExitEpoch;
  format::TraceBlockRecord *Record;
  /// In the queue of full blocks.
  TraceBlock *Newer;
};

/// What the threads of one recording share. It changes under the ProcessLock.
struct TraceState {
  TraceClock Clock;
  uint64_t MinDurationTicks;
  /// Full blocks, oldest first.
  TraceBlock *OldestBlock;
  TraceBlock *NewestBlock;
  /// Of all blocks.
  uint64_t Size;
};

struct TraceThread : StreamThread {
  TraceState *Shared;
  TraceBlock *Block;
  uint64_t BlocksBegun;
  /// The calls that were open at a reset, until the thread's next event.
  TraceBlock *Restart;
  uint64_t MarkAtRestart;
};

class TraceSink {
public:
  /// OpenCall::Progress is zero while the call is not open in the trace, and
  /// then the address of its entry. While an event is being written, it is that
  /// event's address with one of these added.
  enum Progress : uintptr_t { Entering = 1, Leaving = 2 };
  /// Open, with no entry that could be taken back.
  static constexpr uintptr_t Inherited = sizeof(uint64_t);

  using Writer = TraceThread;

  static uint64_t ticks(const TraceThread &Self) {
    return Self.Shared->Clock.ticks();
  }

  static bool canName(const Function &Subject) {
    return Subject.Id >> format::EventFunctionBits == 0;
  }

  static void enter(TraceThread &Self, uint32_t Depth, uint64_t Ticks,
                    uintptr_t) {
    OpenCall &Call = Self.Stack.Calls[Depth];
    Call.Mark = Ticks;
    append(Self, Call, encode(format::EventKind::Enter, Call.Subject->Id),
           Ticks, Entering);
  }

  static void exit(TraceThread &Self, uint32_t Depth, uint64_t Ticks) {
    OpenCall &Call = Self.Stack.Calls[Depth];
    if (Ticks - Call.Mark >= Self.Shared->MinDurationTicks ||
        !takeBack(Self, Call))
      append(Self, Call, encode(format::EventKind::Exit, 0), Ticks, Leaving);
  }

  static bool settle(OpenCall &Call);

  static constexpr uint64_t encode(format::EventKind Kind, format::Id Subject) {
    return (static_cast<uint64_t>(Kind) << format::EventFunctionBits | Subject)
           << format::EventTickBits;
  }

  static void write(uint64_t *Slot, uint64_t Event, OpenCall &Call,
                    Progress Step) {
    Call.Progress = addressOf(Slot) | Step;
    signalFence();
    *Slot = Event;
    signalFence();
    Call.Progress = Step == Entering ? addressOf(Slot) : 0;
  }

private:
  static void append(TraceThread &Self, OpenCall &Call, uint64_t Event,
                     uint64_t Ticks, Progress Step) {
    TraceBlock *Block = Self.Block;
    if (Block && Block->Epoch == Self.recording().Epoch) {
      uint64_t Offset = Ticks - Block->StartTicks;
      if (Offset >> format::EventTickBits == 0) {
        uint64_t *Slot = arch::takeSlot(Block->Cursor);
        if (Slot < Block->Limit) {
          write(Slot, Event | Offset, Call, Step);
          return;
        }
      }
    }
    appendSlowly(Self, Call, Event, Ticks, Step);
  }

  static void appendSlowly(TraceThread &Self, OpenCall &Call, uint64_t Event,
                           uint64_t Ticks, Progress Step);

  /// Removes the call's entry, if that is still the last event.
  static bool takeBack(TraceThread &Self, OpenCall &Call);
};

class TraceRecorder final : public EventStream<TraceSink> {
public:
  Handler handler() const override;
  bool beginRecording(Process &P) override;
  void reset(Process &P) override;
  void flush(Process &P) override;
  void giveUpCycleCounter(Process &P) override;
  Thread *makeThread(Process &P) override;
  bool beginThread(Thread &Self) override;
  void *enterFlat(Thread &Self, const Probe &Seen) override;
  void checkpoint(Thread &Self) override;

private:
  TraceState State = {};
};

} // namespace ppprofiler::rt

#endif
