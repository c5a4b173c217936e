// Trace mode: each thread appends events to a block of the file, with no lock.

#ifndef PPPROFILER_EVENTS_TRACE_H
#define PPPROFILER_EVENTS_TRACE_H

#include "EventStream.h"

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

struct TraceClock {
  bool UsesCounter;
  uint64_t MinDurationTicks;
  /// One moment, from which the length of a tick is measured.
  uint64_t OriginTicks;
  uint64_t OriginNs;
};

__attribute__((visibility("hidden"))) extern TraceClock TheTraceClock;

// These need the ProcessLock.
void startTraceClock();
/// Gives the blocks in use the best known length of a tick.
void refineTraceClock();
/// Forgets all events so far.
void restartTrace();

class TraceSink {
public:
  /// OpenCall::Progress is zero while the call is not open in the trace, and
  /// then the address of its entry. While an event is being written, it is that
  /// event's address with one of these added.
  enum Progress : uintptr_t { Entering = 1, Leaving = 2 };
  /// Open, with no entry that could be taken back.
  static constexpr uintptr_t Inherited = sizeof(uint64_t);

  static uint64_t ticks() {
    return __builtin_expect(TheTraceClock.UsesCounter, true)
               ? readTimeStampCounter()
               : clockTicks();
  }

  static void enter(Thread &Self, uint32_t Depth, uint64_t Ticks, uintptr_t) {
    OpenCall &Call = Self.Stack.Calls[Depth];
    Call.Mark = Ticks;
    append(Self, Call, encode(format::EventKind::Enter, Call.Subject->Id),
           Ticks, Entering);
  }

  static void exit(Thread &Self, uint32_t Depth, uint64_t Ticks) {
    OpenCall &Call = Self.Stack.Calls[Depth];
    if (Ticks - Call.Mark >= TheTraceClock.MinDurationTicks ||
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
  static uint64_t clockTicks();

  static void append(Thread &Self, OpenCall &Call, uint64_t Event,
                     uint64_t Ticks, Progress Step) {
    TraceBlock *Block = Self.Block;
    if (Block && Block->Epoch == recording().Epoch) {
      uint64_t Offset = Ticks - Block->StartTicks;
      if (Offset >> format::EventTickBits == 0) {
        uint64_t *Slot = takeSlot(Block->Cursor);
        if (Slot < Block->Limit) {
          write(Slot, Event | Offset, Call, Step);
          return;
        }
      }
    }
    appendSlowly(Self, Call, Event, Ticks, Step);
  }

  static void appendSlowly(Thread &Self, OpenCall &Call, uint64_t Event,
                           uint64_t Ticks, Progress Step);

  /// Removes the call's entry, if that is still the last event.
  static bool takeBack(Thread &Self, OpenCall &Call);
};

using TraceStream = EventStream<TraceSink>;

} // namespace ppprofiler::rt

#endif
