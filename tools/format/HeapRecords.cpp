#include "format/HeapRecords.h"

namespace ppprofiler {

void readHeapRecords(const ProcessInput &In, const NodePlaces &Places) {
  const format::ProcessRecord &Whole = *In.Records.Process;
  std::optional<uint64_t> Peaks =
      fieldOf(Whole, &format::ProcessRecord::HeapPeaks);
  if (!Peaks || !hasFlag(Whole, format::ProcessHasHeap))
    return;
  In.Owner.Metrics |= {Metric::Allocations, Metric::Allocated, Metric::Peak,
                       Metric::Leaked, Metric::ShortLived};
  for (Thread &Running : In.Threads)
    for (Metric Which : {Metric::Allocations, Metric::Allocated})
      Running.Tree.clear(Which);

  for (const format::HeapRecord *Record : In.Records.HeapOwners) {
    const uint32_t *Index = Places.ThreadById.find(Record->Thread);
    const NodePlace *Known = Places.find(Record->Node);
    if (!Index) {
      ++In.Owner.OrphanRecords;
      continue;
    }
    NodePlace Where = Known
                          ? *Known
                          : NodePlace{*Index, In.Threads[*Index].Tree.add(
                                                  RootNode, In.Labels.Unknown)};
    Places.figure(Metric::Allocations, Where) += Record->Allocations;
    Places.figure(Metric::Allocated, Where) += Record->Bytes;
    Places.figure(Metric::ShortLived, Where) += Record->ShortLived;
    Places.figure(Metric::Leaked, Where) += Record->LiveBytes;
    Places.figure(Metric::Peak, Where) +=
        Record->Peak == *Peaks ? Record->PeakBytes : Record->LiveBytes;
  }
}

} // namespace ppprofiler
