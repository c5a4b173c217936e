#include "format/Records.h"

namespace ppprofiler {

template <typename Record> static bool holdsItsParts(const Record &) {
  return true;
}
static bool holdsItsParts(const format::ProcessRecord &R) {
  return holds(R.Header, R.Host) && holds(R.Header, R.Command);
}
static bool holdsItsParts(const format::ModuleRecord &R) {
  return holds(R.Header, R.Path) && holds(R.Header, R.BuildId);
}
static bool holdsItsParts(const format::FunctionRecord &R) {
  return holds(R.Header, R.Symbol) && holds(R.Header, R.File);
}
static bool holdsItsParts(const format::TraceBlockRecord &R) {
  return R.EventsOffset >= leastSize<format::TraceBlockRecord> &&
         R.EventsOffset <= R.Header.Size &&
         R.EventsOffset % format::RecordAlignment == 0;
}
static bool holdsItsParts(const format::TextRecord &R) {
  return holds(R.Header, R.Bytes);
}
static bool holdsItsParts(const format::LayoutRecord &R) {
  return holds(R.Header, R.Details) && holds(R.Header, R.Texts) &&
         holds(R.Header, R.Scopes);
}

static bool holdsItsParts(const format::CountersRecord &R) {
  return holds(R.Header, R.Excluded);
}
static bool holdsItsParts(const format::BlockRecord &R) {
  return holds(R.Header, R.Nodes);
}
static bool holdsItsParts(const format::FactRecord &R) {
  return holds(R.Header, R.Module) && holds(R.Header, R.Value);
}
static bool holdsItsParts(const format::SiteRecord &R) {
  return holds(R.Header, R.File) && holds(R.Header, R.Symbol);
}
static bool holdsItsParts(const format::LibraryFunctionRecord &R) {
  return holds(R.Header, R.Symbol);
}

template <typename Record>
static const Record *recordAs(const format::RecordHeader &Header) {
  const auto *Whole = reinterpret_cast<const Record *>(&Header);
  return Header.Size >= leastSize<Record> && holdsItsParts(*Whole) ? Whole
                                                                   : nullptr;
}

template <typename Record>
static bool collect(const format::RecordHeader &Header,
                    std::vector<const Record *> &List) {
  List.push_back(recordAs<Record>(Header));
  return List.back() != nullptr;
}

bool collectRecord(const format::RecordHeader &Header, ProcessRecords &Into) {
  switch (Header.Kind) {
  case format::Tag::Process:
    Into.Process = recordAs<format::ProcessRecord>(Header);
    return Into.Process != nullptr;
  case format::Tag::Module:
    return collect(Header, Into.Modules);
  case format::Tag::Function:
    return collect(Header, Into.Functions);
  case format::Tag::Thread:
    return collect(Header, Into.Threads);
  case format::Tag::Node:
    return collect(Header, Into.Nodes);
  case format::Tag::Edge:
    return collect(Header, Into.Edges);
  case format::Tag::SharedEdge:
    return collect(Header, Into.SharedEdges);
  case format::Tag::Share:
    return collect(Header, Into.Attributions);
  case format::Tag::Durations:
    return collect(Header, Into.Durations);
  case format::Tag::TraceBlock:
    return collect(Header, Into.Blocks);
  case format::Tag::Text:
    return collect(Header, Into.Texts);
  case format::Tag::Layout:
    return collect(Header, Into.Layouts);
  case format::Tag::Block:
    return collect(Header, Into.CounterBlocks);
  case format::Tag::Counters:
    return collect(Header, Into.FlatBlocks);
  case format::Tag::Target:
    return collect(Header, Into.Targets);
  case format::Tag::LockWait:
    return collect(Header, Into.LockWaits);
  case format::Tag::OpenWait:
    return collect(Header, Into.OpenWaits);
  case format::Tag::AwaitedLock:
    return collect(Header, Into.AwaitedLocks);
  case format::Tag::Heap:
    return collect(Header, Into.HeapOwners);
  case format::Tag::Address:
    return collect(Header, Into.Addresses);
  case format::Tag::Time:
    return collect(Header, Into.Times);
  case format::Tag::LibraryFunction:
    return collect(Header, Into.LibraryFunctions);
  case format::Tag::History:
    return collect(Header, Into.History);
  case format::Tag::SlowInstance:
    return collect(Header, Into.SlowInstances);
  case format::Tag::Fact:
    return collect(Header, Into.Facts);
  case format::Tag::Region:
    return collect(Header, Into.Regions);
  case format::Tag::RegionCounts:
    return collect(Header, Into.RegionCounts);
  case format::Tag::RegionTarget:
    return collect(Header, Into.RegionTargets);
  case format::Tag::Figure:
    return collect(Header, Into.Figures);
  case format::Tag::Site:
    return collect(Header, Into.Sites);
  case format::Tag::SiteCount:
    return collect(Header, Into.SiteCounts);
  default:
    // A later release may add kinds of records.
    return true;
  }
}

} // namespace ppprofiler
