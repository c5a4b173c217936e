#include "format/FlatParts.h"

#include <cstring>
#include <map>

using namespace llvm;
using ppprofiler::format::Id;

namespace ppprofiler {
namespace {

struct PartCounts {
  /// The first counter's last.
  std::vector<uint64_t> Counters;
  /// By slot and function.
  std::map<std::pair<uint32_t, Id>, uint64_t> Targets;
};

/// By block and region.
using Counted = std::map<std::pair<Id, Id>, PartCounts>;

} // namespace

ArrayRef<uint64_t> countsOf(const format::RegionCountsRecord &Record) {
  return {reinterpret_cast<const uint64_t *>(&Record + 1),
          (Record.Header.Size - sizeof Record) / sizeof(uint64_t)};
}

/// No part gets more than its block has left, whatever the file says.
static void transfer(uint64_t Count, uint64_t &From, uint64_t &To) {
  Count = std::min(Count, From);
  From -= Count;
  To += Count;
}

static Counted divide(const ProcessRecords &Whole, const BlockTable &Blocks) {
  Counted All;
  for (const Block &Own : Blocks.blocks()) {
    if (!Own.Flat)
      continue;
    std::vector<uint64_t> &Rest = All[{Own.Flat->Self, 0}].Counters;
    Rest.clear();
    for (uint32_t Index = Own.Layout->Record->CounterCount; Index--;)
      Rest.push_back(Own.counter(Index));
  }
  for (const format::TargetRecord *Target : Whole.Targets)
    if (auto Rest = All.find({Target->Counters, 0}); Rest != All.end())
      Rest->second.Targets[{Target->Slot, Target->Function}] +=
          Target->Calls +
          (Target->Counter
               ? Blocks.find(Target->Counters)->counter(Target->Counter)
               : 0);

  for (const format::RegionCountsRecord *Record : Whole.RegionCounts) {
    auto Rest = All.find({Record->Counters, 0});
    ArrayRef<uint64_t> Counts = countsOf(*Record);
    if (Rest == All.end() || Rest->second.Counters.size() != Counts.size())
      continue;
    PartCounts &Own = All[{Record->Counters, Record->Region}];
    Own.Counters.resize(Counts.size());
    for (auto [Count, From, To] :
         zip_equal(Counts, Rest->second.Counters, Own.Counters))
      transfer(Count, From, To);
  }
  for (const format::RegionTargetRecord *Record : Whole.RegionTargets)
    if (auto Own = All.find({Record->Counters, Record->Region});
        Own != All.end()) {
      std::pair Key(Record->Slot, Record->Function);
      transfer(Record->Calls, All[{Record->Counters, 0}].Targets[Key],
               Own->second.Targets[Key]);
    }
  return All;
}

FlatParts::FlatParts(const ProcessRecords &Whole, const BlockTable &WholeBlocks)
    : Records(Whole) {
  constexpr size_t RecordWords =
      sizeof(format::CountersRecord) / sizeof Words[0];
  std::vector<std::pair<size_t, Id>> StartsAndRegions;
  for (const auto &[Key, Own] : divide(Whole, WholeBlocks)) {
    if (all_of(Own.Counters, [](uint64_t Count) { return !Count; }))
      continue;
    const format::CountersRecord &Source = *WholeBlocks.find(Key.first)->Flat;
    format::CountersRecord Record{};
    Record.Header = {sizeof Record, format::Tag::Counters};
    Record.Self = static_cast<Id>(StartsAndRegions.size() + 1);
    Record.Layout = Source.Layout;
    Record.Thread = Source.Thread;
    Record.Distance = static_cast<int64_t>((RecordWords + Own.Counters.size()) *
                                           sizeof Words[0]);
    StartsAndRegions.emplace_back(Words.size(), Key.second);
    Words.resize(Words.size() + RecordWords);
    std::memcpy(&Words[StartsAndRegions.back().first], &Record, sizeof Record);
    append_range(Words, Own.Counters);
    for (const auto &[Target, Calls] : Own.Targets)
      Targets.push_back(
          {{}, Record.Self, Target.first, Target.second, 0, Calls});
  }

  Records.Process = &Running;
  Records.Edges.clear();
  Records.CounterBlocks.clear();
  Records.FlatBlocks.clear();
  Records.Targets.clear();
  if (Words.empty())
    Records.Layouts.clear();
  for (size_t Start : make_first_range(StartsAndRegions))
    Records.FlatBlocks.push_back(
        reinterpret_cast<const format::CountersRecord *>(&Words[Start]));
  append_range(Records.Targets, make_pointer_range(Targets));
  Blocks.emplace(Records,
                 StringRef(reinterpret_cast<const char *>(Words.data()),
                           Words.size() * sizeof Words[0]));
  for (const Block &Own : Blocks->blocks())
    Parts.push_back({&Own, StartsAndRegions[Own.Flat->Self - 1].second});
}

} // namespace ppprofiler
