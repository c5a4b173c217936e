// Trace mode: each thread appends events to a block of the file, with no lock.

#ifndef PPPROFILER_EVENTS_TRACE_H
#define PPPROFILER_EVENTS_TRACE_H

#include "EventStream.h"

namespace ppprofiler::rt {

struct alignas(64) TraceBlock {
  uint64_t *Cursor;
  uint64_t *Limit;
  uint64_t StartTicks;
  uint32_t Epoch;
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

extern TraceClock TheTraceClock;

// These need the ProcessLock.
void startTraceClock();
/// Gives the blocks in use the best known length of a tick.
void refineTraceClock();
void discardTrace();

class TraceSink {
public:
  static uint64_t ticks() {
    return TheTraceClock.UsesCounter ? readTimeStampCounter() : clockTicks();
  }

  __attribute__((always_inline)) static void enter(Thread &Self, uint32_t Depth,
                                                   uint64_t Ticks, uintptr_t) {
    OpenCall &Call = Self.Stack.Calls[Depth];
    Call.Mark = Ticks;
    Call.Event = append(
        Self, encode(format::EventKind::Enter, Call.Subject->Id), Ticks, Depth);
  }

  __attribute__((always_inline)) static void exit(Thread &Self, uint32_t Depth,
                                                  uint64_t Ticks) {
    const OpenCall &Call = Self.Stack.Calls[Depth];
    if (Ticks - Call.Mark < TheTraceClock.MinDurationTicks &&
        takeBack(Self, Call.Event))
      return;
    append(Self, encode(format::EventKind::Exit, 0), Ticks, Depth + 1);
  }

  static constexpr uint64_t encode(format::EventKind Kind, format::Id Subject) {
    return (static_cast<uint64_t>(Kind) << format::EventFunctionBits | Subject)
           << format::EventTickBits;
  }

private:
  static uint64_t clockTicks();

  /// Depth calls are open before the event. Gives its place, or null.
  __attribute__((always_inline)) static uint64_t *
  append(Thread &Self, uint64_t Event, uint64_t Ticks, uint32_t Depth) {
    TraceBlock *Block = Self.Block;
    if (Block && Block->Epoch == recording().Epoch) {
      uint64_t Offset = Ticks - Block->StartTicks;
      if (Offset >> format::EventTickBits == 0) {
        uint64_t *Slot = takeSlot(Block->Cursor);
        if (Slot < Block->Limit) {
          *Slot = Event | Offset;
          return Slot;
        }
      }
    }
    return appendSlowly(Self, Event, Ticks, Depth);
  }

  static uint64_t *appendSlowly(Thread &Self, uint64_t Event, uint64_t Ticks,
                                uint32_t Depth);

  /// Removes an entry, if it is still the last event.
  static bool takeBack(Thread &Self, uint64_t *Event);
};

using TraceStream = EventStream<TraceSink>;

} // namespace ppprofiler::rt

#endif
