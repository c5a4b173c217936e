#include "commands/Flags.h"
#include "support/Failure.h"

using namespace llvm;

namespace ppprofiler {
namespace {

struct SlowestFlags {
  Command Sub;
  InputFlags Inputs{Sub};
  ViewFlags Views{Sub, 1};
  SubjectFlag Subject{Sub};
  Option<unsigned> Limit{Sub, "limit", cl::value_desc("N"), cl::init(3),
                         cl::desc("Explain the N slowest calls (default: 3)")};
};

} // namespace

static Expected<ExitStatus> runSlowest();
static SlowestFlags Slowest{
    {"slowest", "Explain the slowest calls of a function or a region",
     runSlowest}};

static Expected<ExitStatus> runSlowest() {
  if (Error Failure = Slowest.Subject.check())
    return Failure;
  if (Slowest.Views.Measure != Metric::Time)
    return failure("slowest supports only --metric=time");
  Reading How;
  How.KeepsHistory = true;
  How.Span = Slowest.Views.span();
  Expected<Timeline> Source = Slowest.Inputs.timeline(How);
  if (!Source)
    return Source.takeError();
  Profile &Whole = Source->Totals;
  ViewOptions Options = Slowest.Views.forComparing();
  if (Source->Traces.empty() &&
      !(Options.Threads.empty() && Options.Focus.empty()))
    Whole.Warnings.emplace_back("outside trace mode, durations are known only "
                                "for all threads and callers together");
  if (!Source->Traces.empty() && Source->Traces.size() < Whole.Processes.size())
    Whole.Warnings.emplace_back("processes that were not traced are left out");
  Options.Subject = Slowest.Subject;

  Expected<View> Shown = View::create(Whole, Options);
  if (!Shown)
    return Shown.takeError();

  Screen Out = Slowest.Views.screen();
  printSlowest(Out, *Source, *Shown,
               {SortKey::Total, Slowest.Views.MinPercent, Slowest.Limit,
                Slowest.Inputs.spelling()});
  return ExitStatus::Success;
}

} // namespace ppprofiler
