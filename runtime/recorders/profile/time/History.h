// Logs what each thread adds to its records, with the time, in a ring that all
// threads share. layout/HistoryRecords.h says what a reader finds there.
//
// Call these while Accounting. They hold signals only to write an entry, which
// a thread does about once in a period, however many events it has.

#ifndef PPPROFILER_RECORDERS_PROFILE_TIME_HISTORY_H
#define PPPROFILER_RECORDERS_PROFILE_TIME_HISTORY_H

#include "arch/Registers.h"
#include "layout/HistoryRecords.h"
#include "layout/TimeRecords.h"

namespace ppprofiler::rt {

struct Process;
struct SpelledPath;
struct TimeThread;

struct HistoryChunk {
  format::HistoryRecord *Record;
  HistoryChunk *Newer;
  uint64_t ClosedNs;
};

/// The chunks that are full, in the order in which they became so. All zero
/// bytes is none. It needs the ProcessLock.
struct HistoryRing {
  HistoryChunk *Oldest;
  HistoryChunk *Newest;
  /// Of all chunks, the open ones too.
  uint64_t Bytes;
  /// The last entry of the heap's size. These two need no lock.
  uint64_t HeapAtNs;
  uint64_t HeapBytes;
};

struct ThreadHistory {
  /// Null until the first entry.
  HistoryChunk *Open;
  uint32_t Used;
  uint32_t Entries;
  /// The time of the last entry, as a reader will add it up.
  uint64_t LastNs;
  /// By kind: what short events have run up, and no entry stands for yet.
  int64_t OwedNs[static_cast<unsigned>(format::HistoryKind::Clocks)];
  /// Up to the last entry of its clocks.
  format::ThreadClocks Earlier;
  /// Null until a path is spelled out: that one, and the last in Open.
  SpelledPath *Paths;
};

/// The most that the ring may take of the file.
uint64_t historyCapacity(const Process &P);

/// Notes that Ns have just been added to one of Record's times. Kind is one of
/// those up to Fault. Interrupted is null unless this is a sample.
void rememberTime(TimeThread &Self, format::HistoryKind Kind,
                  const format::TimeRecord &Record, uint64_t Ns, uint64_t Now,
                  const arch::Registers *Interrupted = nullptr);

/// Notes a wait of Ns that has been added to the LockWaitRecord of that id.
void rememberLockWait(TimeThread &Self, format::Id Record, uint64_t Ns,
                      uint64_t Now);

/// Notes an interval of the thread's life that has ended at Now.
void rememberClocks(TimeThread &Self, format::ThreadClocks Interval,
                    uint64_t Now);

/// All that rememberClocks has been told.
format::ThreadClocks clocksOf(const TimeThread &Self);

} // namespace ppprofiler::rt

#endif
