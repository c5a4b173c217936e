// CSV mode: a line for each event, written at once, so that none is ever lost.

#ifndef PPPROFILER_EVENTS_CSV_H
#define PPPROFILER_EVENTS_CSV_H

#include "EventStream.h"

namespace ppprofiler::rt {

/// Needs the ProcessLock.
bool openCsv();

struct CsvSink {
  static uint64_t ticks() { return 0; }
  static void enter(Thread &Self, uint32_t Depth, uint64_t Ticks,
                    uintptr_t FrameAddress);
  static void exit(Thread &Self, uint32_t Depth, uint64_t Ticks);
  static bool settle(const OpenCall &Call) { return Call.Progress != 0; }
};

using CsvStream = EventStream<CsvSink>;

} // namespace ppprofiler::rt

#endif
