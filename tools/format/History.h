// Decodes a process's history: see runtime/layout/HistoryRecords.h.

#ifndef PPPROFILER_FORMAT_HISTORY_H
#define PPPROFILER_FORMAT_HISTORY_H

#include "format/Records.h"
#include "model/History.h"

namespace ppprofiler {

struct HistoryEntry {
  format::HistoryKind Kind;
  uint64_t AtNs;
  /// Those that it lacks are 0.
  std::array<uint64_t, 4> Values;
  /// The functions of a path that has no nodes, the outermost first.
  llvm::ArrayRef<format::Id> Path;

  /// Whether its first value names a TimeRecord, and its second is a length.
  bool isOfTime() const { return Kind <= format::HistoryKind::LongWait; }
  format::Id record() const { return static_cast<format::Id>(Values[0]); }
  uint64_t ns(unsigned Index) const { return Values[Index] * 1000; }
};

bool hasHistory(const format::ProcessRecord &Record);

/// From when on no entry is missing. The process must have a history.
uint64_t historySinceNs(const format::ProcessRecord &Record);

/// Those that are whole, and may have entries after SinceNs. The records of one
/// thread are in the order of time.
std::vector<const format::HistoryRecord *>
historyAfter(const ProcessRecords &Records, uint64_t SinceNs);

/// Stops at an entry that makes no sense.
void forEachEntry(const format::HistoryRecord &Record,
                  llvm::function_ref<void(const HistoryEntry &)> Visit);

/// Those that are whole and have ended in the span, each of them once.
std::vector<const format::SlowInstanceRecord *>
instancesIn(const ProcessRecords &Records, TimeSpan Span);

llvm::ArrayRef<format::InstancePart>
partsOf(const format::SlowInstanceRecord &Record);

} // namespace ppprofiler

#endif
