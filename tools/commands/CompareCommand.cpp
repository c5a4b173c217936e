#include "commands/Flags.h"
#include "export/Exports.h"
#include "support/Failure.h"
#include "views/RaceReport.h"
#include "llvm/Support/FileSystem.h"

using namespace llvm;

namespace ppprofiler {
namespace {

enum class CompareFormat { Text, Json };

struct CompareFlags {
  Command Sub;
  ListOption Commands{Sub, cl::Positional,
                      cl::desc("'OLD COMMAND' 'NEW COMMAND'")};
  Option<std::string> MaxTime{
      Sub, "max-time", cl::value_desc("TIME"),
      cl::desc(
          "Stop repeating the commands after about this long (default: 30s)")};
  Option<bool> Together{
      Sub, "together",
      cl::desc("Run both at once on one core, and compare their CPU times")};
  Option<Metric> Measure{
      Sub, "metric", cl::desc("What to compare"), cl::init(Metric::Time),
      cl::values(clEnumValN(Metric::Time, "time", "wall time (default)"),
                 clEnumValN(Metric::Cpu, "cpu", "CPU time"))};
  LimitFlag Limit{Sub, 10, "List at most N functions (default: 10)"};
  Option<CompareFormat> Format{
      Sub, "format", cl::desc("The format to print"),
      cl::init(CompareFormat::Text),
      cl::values(
          clEnumValN(CompareFormat::Text, "text", "for a terminal (default)"),
          clEnumValN(CompareFormat::Json, "json", "with every round's times"))};
};

} // namespace

static Expected<ExitStatus> runCompare();
static CompareFlags Timing{
    {"compare",
     "Time two commands repeatedly, and say how much faster the second is",
     runCompare}};

static Expected<RaceOptions> raceOptions() {
  constexpr uint64_t UsualMaxNs = 30'000'000'000;
  if (Timing.Commands.size() != 2 ||
      any_of(Timing.Commands, [](StringRef One) { return One.trim().empty(); }))
    return failure("name two commands, each in quotes, as in "
                   "ppprofiler compare './old input' './new input'");
  if (Timing.Together && Timing.Measure.getNumOccurrences() &&
      Timing.Measure == Metric::Time)
    return failure("--together compares only CPU times: commands that share a "
                   "core delay each other's wall time");
  Expected<uint64_t> MaxNs = durationOf(Timing.MaxTime);
  if (!MaxNs)
    return MaxNs.takeError();
  return RaceOptions{{Timing.Commands[0], Timing.Commands[1]},
                     Timing.MaxTime.getNumOccurrences() ? *MaxNs : UsualMaxNs,
                     Timing.Together,
                     Timing.Together ? Metric::Cpu : Timing.Measure.getValue(),
                     {}};
}

static Error addProfiles(RaceReport &Report) {
  const auto &Profiles = Report.Result.Profiles;
  if (Profiles.Base.empty() || Profiles.New.empty())
    return Error::success();
  Reading How;
  How.Kept = Detail::Pooled;
  How.ForComparing = true;
  Expected<Runs> Compared = readRuns(Profiles, How);
  if (!Compared)
    return Compared.takeError();
  ViewOptions Options;
  Options.Measure = Report.Options.Measure;
  Options.ShortNames = true;
  Options.Library = LibraryRows::None;
  Options.SkipWaitingThreads = true;
  Expected<View> Shown = View::create(Compared->Both, Options);
  if (!Shown)
    return Shown.takeError();
  Report.addProfiles(*Compared, *Shown);
  return Error::success();
}

static Expected<ExitStatus> runCompare() {
  Expected<RaceOptions> Options = raceOptions();
  if (!Options)
    return Options.takeError();
  SmallString<128> Directory;
  if (std::error_code Code =
          sys::fs::createUniqueDirectory("ppprofiler-compare", Directory))
    return failure("cannot make a temporary directory: " + Code.message());
  struct Remover {
    const SmallVectorImpl<char> &Path;
    ~Remover() { std::ignore = sys::fs::remove_directories(Path); }
  } Remove{Directory};
  // The commands may change their directory.
  if (std::error_code Code = sys::fs::make_absolute(Directory))
    return failure("cannot find the temporary directory: " + Code.message());
  Options->Directory = Directory.str();

  Expected<RaceResult> Result = race(*Options);
  if (!Result)
    return Result.takeError();
  RaceReport Report{*Options, std::move(*Result)};
  // The times stand without the functions.
  if (Error Failure = addProfiles(Report))
    Report.Warnings.push_back(toString(std::move(Failure)));
  if (Timing.Format == CompareFormat::Json) {
    writeRaceJson(outs(), Report);
  } else {
    Screen Out = Screen::standardOutput();
    printRace(Out, Report, Timing.Limit);
  }
  return ExitStatus::Success;
}

} // namespace ppprofiler
