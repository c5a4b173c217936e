#include "html/Page.h"

#include "analysis/Busiest.h"
#include "html/History.h"
#include "html/Locks.h"
#include "html/Series.h"
#include "html/Tracks.h"
#include "support/Text.h"
#include "views/Diff.h"
#include "views/Views.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace ppprofiler {

static constexpr char PageTemplate[] = {
#include "PageTemplate.inc"
};

static StringRef unitName(Unit In) {
  switch (In) {
  case Unit::Nanoseconds:
    return "ns";
  case Unit::Bytes:
    return "bytes";
  case Unit::Count:
    break;
  }
  return "count";
}

static void writeMetrics(json::OStream &Json, const View &Shown) {
  Json.attributeArray("metrics", [&] {
    for (Metric Which : Shown.profile().metrics())
      Json.object([&] {
        Json.attribute("name", describe(Which).Name);
        Json.attribute("summary", describe(Which).Summary);
        Json.attribute("unit", unitName(describe(Which).In));
      });
  });
}

/// "a.ppp, b.ppp (./server --fast)".
static std::string sideTitle(const PageOptions &Options, bool IsNew) {
  constexpr size_t MostNamed = 3;
  ArrayRef<std::string> Arguments = Options.SideArguments[IsNew];
  std::string Title = join(Arguments.take_front(MostNamed), ", ");
  if (Arguments.size() > MostNamed)
    Title += " and " + formatCount(Arguments.size() - MostNamed) + " more";
  const Runs &Compared = *Options.Compared;
  for (auto [Owner, Run] : zip(Compared.Both.Processes, Compared.RunOfProcess))
    if (Compared.isNew(Run) == IsNew && !Owner.Command.empty())
      return Title + " (" +
             elide(printable(join(map_range(Owner.Command, shellWord), " ")),
                   100) +
             ")";
  return Title;
}

static void writeHeading(json::OStream &Json, const Profile &Source,
                         const PageOptions &Options) {
  Json.attribute("command", printable(commandText(Source)));
  Json.attribute("state", Options.Compared ? "" : stateText(Source));
  Json.attributeArray("summary", [&] {
    if (!Options.Compared) {
      for (const Cell &Line : headerLines(Source))
        Json.value(printable(Line.Text));
    } else if (StringRef Caution = noiseText(*Options.Compared);
               !Caution.empty()) {
      Json.value(Caution);
    }
  });
  Json.attributeArray("sides", [&] {
    if (!Options.Compared)
      return;
    for (bool IsNew : {false, true})
      Json.object([&] {
        Json.attribute("title", printable(sideTitle(Options, IsNew)));
        Json.attribute("runs", Options.Compared->Count[IsNew]);
      });
  });
}

static void writeFunction(PageData &Data, StringRef Name,
                          const Function &Source, MetricSet Absent) {
  auto WriteOtherName = [&](StringRef Key, StringRef Other) {
    Data.optionalText(Key, Other == Name ? "" : Other);
  };
  Data.Json.object([&] {
    Data.Json.attribute("name", printable(Name));
    WriteOtherName("bareName", NameParts(Source).Bare);
    WriteOtherName("fullName", Source.Name);
    WriteOtherName("symbol", Source.Symbol);
    Data.optionalText("file", Source.File);
    Data.optionalText("location", locationOf(Source));
    if (!Absent.empty())
      Data.Json.attributeArray("lacks", [&] {
        for (Metric Which : Absent)
          Data.Json.value(describe(Which).Name);
      });
  });
}

static void writeBusiest(json::OStream &Json, const View &Shown) {
  if (Shown.threads().size() < 2)
    return;
  Label Busiest = busiestBehindWaiter(
      Shown, totalsByLabel(Shown.tree(), Shown.rows().size()));
  if (Busiest != NoLabel)
    Json.attribute("busiest", Busiest);
}

static void writeProfile(PageData &Data, const View &Shown,
                         const PageOptions &Options) {
  json::OStream &Json = Data.Json;
  writeHeading(Json, Shown.profile(), Options);
  Data.optionalText("waitingThreads", waitingThreadsText(Shown));
  Json.attribute("minPercent", Options.MinPercent);
  Json.attribute("foldsLibrary", Options.FoldsLibrary);
  Json.attribute("firstMetric", describe(Options.FirstMetric).Name);
  writeMetrics(Json, Shown);
  if (!Options.Compared) {
    writeLocks(Data, Shown);
    writeBusiest(Json, Shown);
  }

  std::vector<Series> All = seriesOf(Shown, Options.Compared);
  Label SmallPaths = Shown.rows().size();
  std::vector<CallTree> Trees;
  Trees.reserve(All.size());
  for (const Series &Own : All)
    Trees.push_back(Shown.treeOf(Own.Threads));
  LineWriter Lines(Shown);
  // Lines move between the sides of a comparison, so only one is listed.
  const CallTree NoLines = TreeMerger().take();
  writeChoices(Data, Shown, All, Trees, Options.Compared != nullptr,
               [&](const CallTree &Tree, bool IsNew) {
                 Lines.add(IsNew ? Tree : NoLines);
               });
  writeHistory(Data, Shown, All, Lines.write(Data, Options.Sources));
  if (writeSeries(Data, Shown, All, Trees, Options.MostPaths, SmallPaths))
    Json.attribute("smallPaths", SmallPaths);
  AbsentMetrics Absent(Shown.profile());
  Json.attributeArray("functions", [&] {
    for (const Row &Own : Shown.rows())
      writeFunction(Data, Own.Name, *Own.Source, Absent(Own));
    writeFunction(Data, "(small paths)", Function(), {});
  });
  if (Options.Events)
    writeTracks(Data, *Options.Events, Shown, All, Options.MostCalls);
}

Expected<std::vector<std::string>>
writePage(raw_ostream &Out, const View &Shown, const PageOptions &Options) {
  PageData Data;
  Data.Warnings = Shown.profile().Warnings;
  Data.Json.object([&] {
    writeProfile(Data, Shown, Options);
    Data.Json.attributeArray("warnings", [&] {
      for (const std::string &Warning : Data.Warnings)
        Data.Json.value(printable(Warning));
    });
  });
  if (Error Failure = Data.writeInto(Out, PageTemplate))
    return Failure;
  return std::move(Data.Warnings);
}

} // namespace ppprofiler
