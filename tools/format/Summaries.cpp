#include "format/Summaries.h"

using namespace llvm;

namespace ppprofiler {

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
  }
}

void readSummaries(const ProcessRecords &Records, const FunctionLabels &Labels,
                   const NodePlaces &Places, SiteCatalog &Sites,
                   Process &Owner) {
  readFigures(Records, Places, Owner);

  for (const format::FunctionRecord *Record : Records.Functions)
    if (const Label *Known = Labels.ById.find(Record->Self);
        Known && Record->Flags & format::FunctionWithoutCounts)
      Owner.FunctionsWithoutCounts.push_back(*Known);

  IdMap<SiteId> SiteIds;
  for (const format::SiteRecord *Record : Records.Sites) {
    const Label *Function = Labels.ById.find(Record->Function);
    const Label *Callee = Labels.ById.find(Record->Callee);
    auto Kind = static_cast<SiteKind>(Record->Kind);
    if (Function && Kind <= SiteKind::Loop &&
        (Callee || Kind != SiteKind::Call))
      SiteIds.set(
          Record->Self,
          Sites.add({Kind, *Function, Callee ? *Callee : 0, Record->Line,
                     Record->Flags, spanText(*Record, Record->File).str(),
                     spanText(*Record, Record->Symbol).str()}));
  }
  for (const format::SiteCountRecord *Record : Records.SiteCounts) {
    const NodePlace *Where = Places.find(Record->Node);
    const SiteId *Known = SiteIds.find(Record->Site);
    if (!Where || !Known) {
      ++Owner.OrphanRecords;
      continue;
    }
    Places.treeOf(*Where).Sites.push_back(
        {Where->Node,
         *Known,
         {Record->Count, Record->Bytes, Record->Work, Record->Ns}});
  }
}

} // namespace ppprofiler
