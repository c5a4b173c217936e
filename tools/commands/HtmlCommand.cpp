#include "commands/Flags.h"
#include "commands/Output.h"
#include "html/Page.h"

using namespace llvm;

namespace ppprofiler {
namespace {

/// The page stays smooth with this many paths, and with this many calls.
constexpr unsigned UsualLimit = 600000;

struct HtmlFlags {
  Command Sub;
  InputFlags Inputs{Sub};
  SideFlags Sides{Sub};
  ViewFlags Views{Sub, 0};
  OutputFlag Output{Sub};
  ArgumentsFlag WithArguments{Sub};
  Option<std::string> SourceDirectory{
      Sub, "source", cl::value_desc("DIR"),
      cl::desc("Put the functions' source in the page, from files under DIR")};
  Option<unsigned> MostPaths{
      Sub, "max-paths", cl::value_desc("N"), cl::init(UsualLimit),
      cl::desc("Keep the largest N call paths (default: 600000)")};
  Option<unsigned> MostCalls{
      Sub, "max-calls", cl::value_desc("N"), cl::init(UsualLimit),
      cl::desc("Keep a trace's longest N calls (default: 600000)")};
};

} // namespace

static Expected<ExitStatus> runHtml();
static HtmlFlags Html{
    {"html", "Write flame graphs, tables and a timeline as one page", runHtml}};

static Error savePage(Profile &Source, ViewOptions Filters,
                      PageOptions Options) {
  Html.WithArguments.apply(Source);
  if (Error Failure = Source.require(Filters.Measure))
    return Failure;
  // The page has every metric, and leaves out waiting threads only under time.
  Options.FirstMetric = std::exchange(Filters.Measure, Metric::Time);
  Expected<View> Shown = View::create(Source, Filters);
  if (!Shown)
    return Shown.takeError();
  std::optional<SourceFinder> Sources;
  if (Html.SourceDirectory.getNumOccurrences()) {
    uint64_t LastRunNs = 0;
    for (const Process &Own : Source.Processes)
      LastRunNs = std::max(LastRunNs, Own.Start.UnixNs);
    auto Found = SourceFinder::create(
        Source, {{Html.SourceDirectory}, /*IsConfined=*/true, LastRunNs});
    if (!Found)
      return Found.takeError();
    Options.Sources = &Sources.emplace(std::move(*Found));
  }
  Options.MinPercent = Html.Views.MinPercent;
  Options.MostPaths = Html.MostPaths;
  Options.MostCalls = Html.MostCalls;
  Options.FoldsLibrary = Filters.Library != LibraryRows::All;
  return writeOutput(Html.Output, [&](raw_ostream &Out) {
    auto Warnings = writePage(Out, *Shown, Options);
    if (Warnings)
      printWarnings(*Warnings);
    return Warnings.takeError();
  });
}

static Error saveProfile() {
  Reading How = Html.Views.reading();
  How.KeepsHistory = How.KeepsLines = true;
  Expected<Timeline> Source = Html.Inputs.timeline(How);
  if (!Source)
    return Source.takeError();
  PageOptions Options;
  Options.Events = &*Source;
  return savePage(Source->Totals, Html.Views.forPeople(), Options);
}

static Error saveComparison() {
  auto Arguments = Html.Sides.arguments(Html.Inputs);
  if (!Arguments)
    return Arguments.takeError();
  Expected<Runs> Compared = readRuns(*Arguments, Html.Views.reading());
  if (!Compared)
    return Compared.takeError();
  PageOptions Options;
  Options.Compared = &*Compared;
  Options.SideArguments = *Arguments;
  return savePage(Compared->Both, Html.Views.forComparing(), Options);
}

static Expected<ExitStatus> runHtml() {
  return successUnless(Html.Sides.given() ? saveComparison() : saveProfile());
}

} // namespace ppprofiler
