#include "commands/Flags.h"
#include "compare/Coverage.h"
#include "export/Exports.h"
#include "support/Failure.h"
#include "views/Diff.h"

using namespace llvm;

namespace ppprofiler {
namespace {

enum class DiffFormat { Text, Markdown, Json };

struct DiffFlags {
  Command Sub;
  InputFlags Inputs{Sub};
  SideFlags Sides{Sub};
  ViewFlags Views{Sub, 1};
  SortFlag Sort{Sub, SortKey::Self};
  Option<unsigned> Limit{
      Sub, "limit", cl::value_desc("N"), cl::init(5),
      cl::desc("Show at most N items in each list (default: 5)")};
  Option<std::string> FailOn{
      Sub, "fail-on", cl::value_desc("RULES"),
      cl::desc("Exit with 1 if the program, a test or a function grew by more "
               "than a rule allows, such as 'work>10%'")};
  Option<std::string> MinDelta{
      Sub, "min-delta", cl::value_desc("COUNT,TIME"),
      cl::desc("With --fail-on, ignore growth smaller than this count or time "
               "(default: 1,1ms)")};
  Option<DiffFormat> Format{
      Sub, "format", cl::desc("The format to print"),
      cl::init(DiffFormat::Text),
      cl::values(
          clEnumValN(DiffFormat::Text, "text", "for a terminal (default)"),
          clEnumValN(DiffFormat::Markdown, "markdown",
                     "for a code review comment"),
          clEnumValN(DiffFormat::Json, "json",
                     "every function and caller-callee pair"))};
};

using Sides = BaseAndNew<std::vector<std::string>>;

} // namespace

static Expected<ExitStatus> runDiff();
static DiffFlags Compare{
    {"diff",
     "Compare the profiles of two runs, or two snapshots of one process",
     runDiff}};

/// The profile between two copies of a running process's file, if the
/// arguments are such.
static std::optional<Profile> intervalBetween(const Sides &Arguments) {
  if (Arguments.Base.size() != 1 || Arguments.New.size() != 1 ||
      !Recording::peek(Arguments.Base.front()) ||
      !Recording::peek(Arguments.New.front()))
    return std::nullopt;
  std::optional<std::vector<Recording>> Files = expectedToOptional(
      Recording::openAll({Arguments.Base.front(), Arguments.New.front()}));
  ProfileReader Reader(Compare.Views.reading());
  if (!Files || !Reader.addIntervals(Files->front(), Files->back()))
    return std::nullopt;
  return Reader.finish();
}

static Error showInterval(const Profile &Between) {
  Expected<View> Shown = View::create(Between, Compare.Views.forPeople());
  if (!Shown)
    return Shown.takeError();
  Screen Out = Compare.Views.screen();
  Out.line("Between the two snapshots:");
  ListOptions Options;
  Options.Key = Compare.Sort;
  if (Compare.Views.MinPercent.getNumOccurrences())
    Options.MinPercent = Compare.Views.MinPercent;
  if (Compare.Limit.getNumOccurrences())
    Options.MostRows = Compare.Limit;
  printReport(Out, *Shown, Options);
  return Error::success();
}

static void show(const Diff &Subject) {
  ListOptions Options{
      Compare.Sort, Compare.Views.MinPercent, Compare.Limit, {}};
  if (Compare.Format == DiffFormat::Json) {
    if (!Compare.Views.MinPercent.getNumOccurrences())
      Options.MinPercent = 0;
    writeDiffJson(outs(), Subject, Options);
  } else if (Compare.Format == DiffFormat::Markdown) {
    writeDiffMarkdown(outs(), Subject, Options);
  } else {
    Screen Out = Compare.Views.screen();
    printDiff(Out, Subject, Options);
  }
}

static Expected<std::vector<GateRule>> gateRules() {
  if (Compare.FailOn.getNumOccurrences())
    return parseGate(Compare.FailOn, Compare.MinDelta);
  if (Compare.MinDelta.getNumOccurrences())
    return failure("--min-delta needs --fail-on");
  return std::vector<GateRule>();
}

static Expected<ExitStatus> runDiff() {
  Expected<std::vector<GateRule>> Rules = gateRules();
  if (!Rules)
    return Rules.takeError();
  if (Compare.Sort == SortKey::PerCall || Compare.Sort == SortKey::Longest)
    return failure("diff sorts by self, total, calls or name");
  Expected<Sides> Arguments = Compare.Sides.arguments(Compare.Inputs);
  if (!Arguments)
    return Arguments.takeError();
  if (Rules->empty() && Compare.Format == DiffFormat::Text &&
      !Compare.Views.span().isGiven())
    if (std::optional<Profile> Between = intervalBetween(*Arguments))
      return successUnless(showInterval(*Between));

  Reading How = Compare.Views.summedReading();
  How.ForComparing = true;
  Expected<Runs> Compared = readRuns(*Arguments, How);
  if (!Compared)
    return Compared.takeError();
  for (const GateRule &Rule : *Rules)
    if (Error Failure = checkCounts(*Compared, Rule.Measure))
      return Failure;
  if (std::string Missing = missingPrograms(*Compared); !Missing.empty())
    Compared->Both.Warnings.push_back(Missing);
  ViewOptions Options = Compare.Views.forComparing();
  if (Compare.Format == DiffFormat::Json)
    Options.LongestName = std::string::npos;
  // Without its caller, nothing says whether a call is the outermost.
  if (lacksPaths(*Compared))
    Options.Library = LibraryRows::All;
  Expected<View> Shown = View::create(Compared->Both, Options);
  if (!Shown)
    return Shown.takeError();
  Assessment Known(*Compared, *Shown);
  Diff Subject{*Compared, *Shown, Known, applyGate(*Rules, Known)};
  Subject.explainCounts();
  if (!Rules->empty())
    if (Error Failure =
            checkCoverage(*Compared, *Shown, Known, worstOf(Subject.Gate)))
      return Failure;
  show(Subject);
  return worstOf(Subject.Gate) == Verdict::Fail ? ExitStatus::GateFailed
                                                : ExitStatus::Success;
}

} // namespace ppprofiler
