#include "format/History.h"

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/LEB128.h"

using namespace llvm;

namespace ppprofiler {

bool hasHistory(const format::ProcessRecord &Record) {
  return hasFlag(Record, format::ProcessHasHistory) &&
         fieldOf(Record, &format::ProcessRecord::WholeStartUnixNs);
}

uint64_t historySinceNs(const format::ProcessRecord &Record) {
  assert(hasHistory(Record) && "an older record lacks the field");
  return std::max(Record.StartNs, Record.HistorySinceNs);
}

std::vector<const format::HistoryRecord *>
historyAfter(const ProcessRecords &Records, uint64_t SinceNs) {
  SinceNs = std::max(SinceNs, historySinceNs(*Records.Process));
  std::vector<const format::HistoryRecord *> Kept;
  for (const format::HistoryRecord *Record : Records.History)
    if (!Record->ClosedNs || Record->ClosedNs > SinceNs)
      Kept.push_back(Record);
  sort(Kept, [](const auto *A, const auto *B) {
    return std::tie(A->StartNs, A) < std::tie(B->StartNs, B);
  });
  return Kept;
}

void forEachEntry(const format::HistoryRecord &Record,
                  function_ref<void(const HistoryEntry &)> Visit) {
  const auto *At = reinterpret_cast<const uint8_t *>(&Record + 1);
  const uint8_t *End =
      At + std::min<size_t>(Record.Used, Record.Header.Size - sizeof Record);
  const char *Problem = nullptr;
  auto Next = [&] { return decodeULEB128AndInc(At, End, &Problem); };

  constexpr uint64_t ValuesBeforePath = 3;
  SmallVector<format::Id, 64> Path;
  uint64_t AtNs = Record.StartNs;
  while (At < End) {
    uint64_t Head = Next();
    uint64_t Count = Head >> format::HistoryKindBits;
    AtNs += Next() * 1000;
    HistoryEntry Entry{static_cast<format::HistoryKind>(
                           Head & ((1U << format::HistoryKindBits) - 1)),
                       AtNs,
                       {},
                       {}};
    bool HasPath = Entry.isOfTime() && Count >= ValuesBeforePath;
    for (uint64_t Index = 0; Index < Count && !Problem; ++Index) {
      uint64_t Value = Next();
      if (HasPath && Index >= ValuesBeforePath)
        Path.push_back(static_cast<format::Id>(Value));
      else if (HasPath && Index == ValuesBeforePath - 1)
        Path.truncate(std::min<uint64_t>(Value, Path.size()));
      else if (Index < Entry.Values.size())
        Entry.Values[Index] = Value;
    }
    if (Problem)
      return;
    if (HasPath)
      Entry.Path = Path;
    Visit(Entry);
  }
}

std::vector<const format::SlowInstanceRecord *>
instancesIn(const ProcessRecords &Records, TimeSpan Span) {
  std::vector<const format::SlowInstanceRecord *> Found;
  DenseSet<std::pair<uint64_t, uint64_t>> Seen;
  for (const format::SlowInstanceRecord *Record : Records.SlowInstances)
    if (Record->EndNs == Record->EndAgainNs && Span.holds(Record->EndNs) &&
        Seen.insert({Record->Node, Record->StartNs}).second)
      Found.push_back(Record);
  return Found;
}

ArrayRef<format::InstancePart>
partsOf(const format::SlowInstanceRecord &Record) {
  return ArrayRef(Record.Parts).take_front(Record.PartCount);
}

} // namespace ppprofiler
