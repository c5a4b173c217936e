// The records of one process, where they lie in its file.
//
// A record may be shorter than its struct, if an older release wrote it. The
// fields within leastSize are always there, and their spans lie inside the
// record. Every later field must be read through fieldOf.

#ifndef PPPROFILER_TOOLS_FORMAT_RECORDS_H
#define PPPROFILER_TOOLS_FORMAT_RECORDS_H

#include "layout/CountRecords.h"
#include "layout/HistoryRecords.h"
#include "layout/SummaryRecords.h"
#include "layout/TestRecords.h"
#include "layout/TimeRecords.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Endian.h"
#include <algorithm>
#include <optional>
#include <vector>

namespace ppprofiler {

struct ProcessRecords {
  const format::ProcessRecord *Process = nullptr;
  std::vector<const format::ModuleRecord *> Modules;
  std::vector<const format::FunctionRecord *> Functions;
  std::vector<const format::ThreadRecord *> Threads;
  std::vector<const format::NodeRecord *> Nodes;
  std::vector<const format::EdgeRecord *> Edges;
  std::vector<const format::SharedEdgeRecord *> SharedEdges;
  std::vector<const format::ShareRecord *> Attributions;
  std::vector<const format::DurationsRecord *> Durations;
  std::vector<const format::TraceBlockRecord *> Blocks;
  std::vector<const format::TextRecord *> Texts;
  std::vector<const format::LayoutRecord *> Layouts;
  std::vector<const format::BlockRecord *> CounterBlocks;
  std::vector<const format::CountersRecord *> FlatBlocks;
  std::vector<const format::TargetRecord *> Targets;
  std::vector<const format::LockWaitRecord *> LockWaits;
  std::vector<const format::OpenWaitRecord *> OpenWaits;
  std::vector<const format::AwaitedLockRecord *> AwaitedLocks;
  std::vector<const format::HeapRecord *> HeapOwners;
  std::vector<const format::AddressRecord *> Addresses;
  std::vector<const format::TimeRecord *> Times;
  std::vector<const format::LibraryFunctionRecord *> LibraryFunctions;
  std::vector<const format::HistoryRecord *> History;
  std::vector<const format::SlowInstanceRecord *> SlowInstances;
  std::vector<const format::FactRecord *> Facts;
  std::vector<const format::RegionRecord *> Regions;
  std::vector<const format::RegionCountsRecord *> RegionCounts;
  std::vector<const format::RegionTargetRecord *> RegionTargets;
  std::vector<const format::FigureRecord *> Figures;
  std::vector<const format::SiteRecord *> Sites;
  std::vector<const format::SiteCountRecord *> SiteCounts;
};

/// The size of a record in the first release that had it. A kind of record gets
/// a line here before it first grows.
template <typename Record> inline constexpr uint32_t leastSize = sizeof(Record);
template <> inline constexpr uint32_t leastSize<format::ProcessRecord> = 112;
template <> inline constexpr uint32_t leastSize<format::ModuleRecord> = 32;
template <> inline constexpr uint32_t leastSize<format::FunctionRecord> = 48;
template <> inline constexpr uint32_t leastSize<format::ThreadRecord> = 80;
template <> inline constexpr uint32_t leastSize<format::NodeRecord> = 56;
template <> inline constexpr uint32_t leastSize<format::EdgeRecord> = 24;
template <> inline constexpr uint32_t leastSize<format::SharedEdgeRecord> = 24;
template <> inline constexpr uint32_t leastSize<format::ShareRecord> = 40;
template <> inline constexpr uint32_t leastSize<format::DurationsRecord> = 528;
template <> inline constexpr uint32_t leastSize<format::TraceBlockRecord> = 56;
template <> inline constexpr uint32_t leastSize<format::LockWaitRecord> = 56;
template <> inline constexpr uint32_t leastSize<format::HeapRecord> = 64;

/// Where the first of some texts starts, or else the record ends.
inline uint32_t startOfTexts(const format::RecordHeader &Header,
                             std::initializer_list<format::Span> Texts) {
  uint32_t Start = Header.Size;
  for (format::Span Text : Texts)
    if (Text.Size)
      Start = std::min(Start, Text.Offset);
  return Start;
}

/// The bytes of a record that are fields, and not the texts or events after
/// them.
template <typename Record> uint32_t fieldBytes(const Record &R) {
  return R.Header.Size;
}
inline uint32_t fieldBytes(const format::ProcessRecord &R) {
  return startOfTexts(R.Header, {R.Host, R.Command});
}
inline uint32_t fieldBytes(const format::ModuleRecord &R) {
  return startOfTexts(R.Header, {R.Path, R.BuildId});
}
inline uint32_t fieldBytes(const format::FunctionRecord &R) {
  return startOfTexts(R.Header, {R.Symbol, R.File});
}
inline uint32_t fieldBytes(const format::TraceBlockRecord &R) {
  return R.EventsOffset;
}

/// None if the record's writer did not know the field.
template <typename Record, typename Value>
std::optional<Value> fieldOf(const Record &Holder, Value Record::*Field) {
  auto Offset = reinterpret_cast<const char *>(&(Holder.*Field)) -
                reinterpret_cast<const char *>(&Holder);
  if (Offset + sizeof(Value) > fieldBytes(Holder))
    return std::nullopt;
  return Holder.*Field;
}

inline bool hasFlag(const format::ProcessRecord &Record,
                    format::ProcessFlag Flag) {
  return fieldOf(Record, &format::ProcessRecord::Flags).value_or(0) & Flag;
}

/// Whether it has the fields after its name, which all came at once.
inline bool hasUsage(const format::ThreadRecord &Record) {
  return fieldOf(Record, &format::ThreadRecord::AccountedIdleNs).has_value();
}

inline std::optional<uint32_t> rankOf(const format::ProcessRecord &Record) {
  uint32_t Stored =
      fieldOf(Record, &format::ProcessRecord::RankPlusOne).value_or(0);
  return Stored ? std::optional(Stored - 1) : std::nullopt;
}

inline bool holds(const format::RecordHeader &Header, format::Span Span) {
  return uint64_t{Span.Offset} + Span.Size <= Header.Size;
}

/// Empty for a span that does not lie inside its record.
template <typename Record>
llvm::StringRef spanText(const Record &Holder, format::Span Span) {
  if (!Span.Size || !holds(Holder.Header, Span))
    return {};
  return {reinterpret_cast<const char *>(&Holder) + Span.Offset, Span.Size};
}

/// An entry of a span of ids, or 0 for one that it does not have.
template <typename Record>
format::Id idAt(const Record &Holder, format::Span Ids, uint64_t Index) {
  llvm::StringRef Bytes = spanText(Holder, Ids);
  if (Index >= Bytes.size() / sizeof(format::Id))
    return 0;
  return llvm::support::endian::read32le(Bytes.data() +
                                         Index * sizeof(format::Id));
}

/// Adds a record to those of its process, or skips one of an unknown kind.
/// False if it is too short for what it claims to hold.
bool collectRecord(const format::RecordHeader &Header, ProcessRecords &Into);

/// Finds things by the ids in a file, which may have any value.
template <typename Value> class IdMap {
public:
  void reserve(size_t Size) { Values.reserve(static_cast<unsigned>(Size)); }
  void set(format::Id Id, Value New) {
    if (isUsable(Id))
      Values.try_emplace(Id, New);
  }
  const Value *find(format::Id Id) const {
    if (!isUsable(Id))
      return nullptr;
    auto Found = Values.find(Id);
    return Found == Values.end() ? nullptr : &Found->second;
  }

private:
  /// DenseMap keeps the two highest keys to itself.
  static bool isUsable(format::Id Id) { return Id && Id < ~format::Id{1}; }

  /// Records mostly come in the order of their ids, so neighbours stay
  /// together.
  struct KeyInfo : llvm::DenseMapInfo<format::Id> {
    static unsigned getHashValue(format::Id Id) {
      constexpr unsigned Run = 32;
      return DenseMapInfo::getHashValue(Id / Run) * Run + Id % Run;
    }
  };

  llvm::DenseMap<format::Id, Value, KeyInfo> Values;
};

} // namespace ppprofiler

#endif
