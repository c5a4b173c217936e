#include "commands/Flags.h"
#include "compare/Growth.h"
#include "export/Exports.h"
#include "format/Inputs.h"
#include "support/Failure.h"
#include "support/Ranking.h"
#include "support/Text.h"
#include <cmath>

using namespace llvm;

namespace ppprofiler {
namespace {

enum class GrowthFormat { Text, Json };

struct GrowthFlags {
  Command Sub;
  InputFlags Inputs{Sub};
  ViewFlags Views{Sub, 1};
  ListOption Sizes{Sub, "sizes", cl::value_desc("N,N..."), cl::CommaSeparated,
                   cl::desc("The size of each run's input, in any one unit")};
  Option<double> MinExponent{
      Sub, "min-exponent", cl::value_desc("K"), cl::init(1.3),
      cl::desc("Show what grows faster than size^K (default: 1.3)")};
  Option<bool> IsGate{
      Sub, "check",
      cl::desc(
          "Exit with 1 if anything grows faster than --min-exponent allows")};
  Option<unsigned> Limit{Sub, "limit", cl::value_desc("N"), cl::init(20),
                         cl::desc("List at most N rows (default: 20)")};
  Option<GrowthFormat> Format{
      Sub, "format", cl::desc("The format to print"),
      cl::init(GrowthFormat::Text),
      cl::values(
          clEnumValN(GrowthFormat::Text, "text", "for a terminal (default)"),
          clEnumValN(GrowthFormat::Json, "json", "with every run's figure"))};
};

} // namespace

static Expected<ExitStatus> runGrowth();
static GrowthFlags Scaling{
    {"growth", "Find the code whose work grows faster than its input",
     runGrowth}};

static Expected<std::vector<SizedRun>> parseSizes() {
  size_t Count = Scaling.Inputs.Arguments.size();
  if (Count < 2 || Scaling.Sizes.size() != Count)
    return failure("name two or more runs and a size for each, as in "
                   "--sizes=1000,4000 small.ppp large.ppp; there are " +
                   countOf(Count, "run") + " and " +
                   countOf(Scaling.Sizes.size(), "size"));
  std::vector<SizedRun> Runs;
  for (StringRef Text : Scaling.Sizes) {
    double Size = 0;
    if (Text.trim().getAsDouble(Size) || !(Size > 0) || !std::isfinite(Size))
      return failure("--sizes: '" + Text + "' is not a positive number");
    Runs.push_back({Size, {}});
  }
  if (all_equal(map_range(Runs, [](const SizedRun &One) { return One.Size; })))
    return failure("--sizes: all runs have the same size");
  return Runs;
}

static Expected<ExitStatus> runGrowth() {
  Expected<std::vector<SizedRun>> Runs = parseSizes();
  if (!Runs)
    return Runs.takeError();
  if (!std::isfinite(Scaling.MinExponent.getValue()))
    return failure("--min-exponent is not a number");
  ProfileReader Reader(Scaling.Views.summedReading());
  std::vector<size_t> RunOfProcess;
  for (auto [Run, Argument] : enumerate(Scaling.Inputs.Arguments)) {
    Expected<std::vector<std::string>> Paths = findInputs(Argument);
    if (!Paths)
      return Paths.takeError();
    if (Error Failure = Reader.addFiles(*Paths))
      return Failure;
    RunOfProcess.resize(Reader.processes(), Run);
  }
  Profile All = Reader.finish();
  for (const Process &Subject : All.Processes)
    if (Subject.Losses & (format::LossCalls | format::LossTraceStart))
      return failure(Subject.Source + " lacks some calls, so its growth is "
                                      "unknown; raise PPPROFILER_MAX_SIZE");

  ViewOptions Options = Scaling.Views.forPeople();
  Options.SkipWaitingThreads = false;
  if (!Scaling.Views.Measure.getNumOccurrences())
    Options.Measure = Metric::Work;
  Expected<View> Shown = View::create(All, Options);
  if (!Shown)
    return Shown.takeError();
  for (size_t Index : Shown->threads())
    (*Runs)[RunOfProcess[All.Threads[Index].Owner]].Threads.push_back(Index);
  rankBy<std::less<>>(*Runs, [](const SizedRun &One) { return One.Size; });

  Growth Found = measureGrowth(*Shown, *Runs, Scaling.MinExponent,
                               Scaling.Views.MinPercent);
  if (Scaling.Format == GrowthFormat::Json) {
    writeGrowthJson(outs(), *Shown, Found);
  } else {
    Screen Out = Scaling.Views.screen();
    printGrowth(Out, *Shown, Found, {SortKey::Self, 0, Scaling.Limit, {}});
  }
  return Scaling.IsGate && Found.isAnythingSteep() ? ExitStatus::GateFailed
                                                   : ExitStatus::Success;
}

} // namespace ppprofiler
