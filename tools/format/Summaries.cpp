#include "format/Summaries.h"

#include "format/TimeEvidence.h"

using namespace llvm;

namespace ppprofiler {

/// Null if the record is too short to be a Grown.
template <typename Grown, typename Record>
static const Grown *grownTo(const Record &First) {
  return First.Header.Size < sizeof(Grown)
             ? nullptr
             : reinterpret_cast<const Grown *>(&First);
}

static void readFigures(const ProcessRecords &Records, const NodePlaces &Places,
                        Process &Owner) {
  for (const format::FigureRecord *Record : Records.Figures) {
    // A later release may have more metrics.
    if (Record->Metric >= allMetrics().size())
      continue;
    auto Which = static_cast<Metric>(Record->Metric);
    Owner.Metrics.insert(Which);
    const NodePlace *Where = Places.find(Record->Node);
    if (!Where) {
      Owner.OrphanRecords += Record->Node != 0;
      continue;
    }
    Places.figure(Which, *Where) += Record->Value;
    if (Record->Flags & format::FigureSelfSampled)
      Places.at(*Where).SelfSampled.insert(Which);
    if (Record->Flags & format::FigureTotalSampled)
      Places.at(*Where).TotalSampled.insert(Which);
    if (Which == Metric::Time)
      if (const auto *Time = grownTo<format::TimeFigureRecord>(*Record))
        Places.at(*Where).Chance = {Time->Variance, Time->PeriodNs};
  }
  // Format 2 marked an estimated time with a share.
  if (Owner.IsSummary)
    for (const format::ShareRecord *Record : Records.Attributions)
      if (const NodePlace *Where = Places.find(Record->Node))
        Places.at(*Where).SelfSampled.insert(Metric::Time);
}

void readSummaries(const ProcessInput &In, const NodePlaces &Places) {
  const ProcessRecords &Records = In.Records;
  const FunctionLabels &Labels = In.Labels;
  Process &Owner = In.Owner;
  readFigures(Records, Places, Owner);

  for (const format::FunctionRecord *Record : Records.Functions)
    if (const Label *Known = Labels.ById.find(Record->Self);
        Known && Record->Flags & format::FunctionWithoutCounts)
      Owner.FunctionsWithoutCounts.push_back(*Known);

  IdMap<SiteId> SiteIds;
  LibraryTable Libraries(In);
  for (const format::SiteRecord *Record : Records.Sites) {
    const Label *Function = Labels.ById.find(Record->Function);
    const Label *Callee = Labels.ById.find(Record->Callee);
    auto Kind = static_cast<SiteKind>(Record->Kind);
    if (!Function || Kind > SiteKind::Spot ||
        (!Callee && Kind == SiteKind::Call))
      continue;
    Site Place{Kind,
               *Function,
               Callee ? *Callee : 0,
               Record->Line,
               Record->Flags,
               spanText(*Record, Record->File).str(),
               spanText(*Record, Record->Symbol).str()};
    if (Kind == SiteKind::Spot)
      if (const auto *Spot = grownTo<format::SpotRecord>(*Record))
        if (const auto *Inside = Libraries.find(Spot->Library))
          Place.Inside = Libraries.describe(*Inside);
    SiteIds.set(Record->Self, In.Sites.add(Place));
  }
  for (const format::SiteCountRecord *Record : Records.SiteCounts) {
    const NodePlace *Where = Places.find(Record->Node);
    const SiteId *Known = SiteIds.find(Record->Site);
    if (!Where || !Known) {
      ++Owner.OrphanRecords;
      continue;
    }
    CallTree &Tree = Places.treeOf(*Where);
    if (In.Sites[*Known].Kind != SiteKind::Spot)
      Tree.Sites.push_back(
          {Where->Node,
           *Known,
           {Record->Count, Record->Bytes, Record->Work, Record->Ns}});
    else if (const auto *Seen = grownTo<format::SpotTimeRecord>(*Record))
      Tree.Spots.push_back({Where->Node,
                            *Known,
                            {Record->Ns,
                             Seen->WaitNs,
                             Seen->SystemNs,
                             Seen->Faults,
                             {Seen->Variance, Seen->PeriodNs}}});
  }
}

} // namespace ppprofiler
