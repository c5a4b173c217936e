#include "commands/Flags.h"
#include "estimate/ProfileReader.h"
#include "format/Inputs.h"
#include "support/Failure.h"
#include <thread>

using namespace llvm;

namespace ppprofiler {
namespace {

struct TopFlags {
  Command Sub;
  InputFlags Inputs{Sub};
  ViewFlags Views{Sub, 0};
  SortFlag Sort{Sub, SortKey::Self};
  Option<std::string> Interval{
      Sub, "interval", cl::value_desc("TIME"),
      cl::desc("The time that each screen covers (default: 1s)")};
  Option<unsigned> Count{
      Sub, "count", cl::value_desc("N"),
      cl::desc("Stop after N screens (default: when the process ends)")};
};

} // namespace

static Expected<ExitStatus> runTop();
static TopFlags Top{
    {"top", "Show the hottest functions of a running process, live", runTop}};

/// Looks again each time, as a server may start more processes.
static Expected<std::vector<Recording>> copyRunningProcesses() {
  Expected<std::vector<std::string>> Paths =
      Top.Inputs.Arguments.empty()
          ? profilesIn(defaultDirectory(), /*AndBelow=*/false)
          : Top.Inputs.paths();
  if (!Paths)
    return Paths.takeError();
  erase_if(*Paths, [](const std::string &Path) {
    std::optional<Recording::Peek> Head = Recording::peek(Path);
    return Head ? !Head->IsLive : !is_contained(Top.Inputs.Arguments, Path);
  });
  Expected<std::vector<Recording>> Files = Recording::openAll(*Paths);
  if (Files)
    erase_if(*Files, [](const Recording &File) { return !File.isLive(); });
  return Files;
}

static Error showInterval(ArrayRef<Recording> Earlier,
                          ArrayRef<Recording> Later) {
  ProfileReader Reader(Top.Views.reading());
  Reader.addIntervals(Earlier, Later);
  Profile Recent = Reader.finish();
  if (Recent.Processes.empty())
    return Error::success();
  Expected<View> Shown = View::create(Recent, Top.Views.forPeople());
  if (!Shown)
    return Shown.takeError();
  Screen Out = Top.Views.screen();
  outs() << (outs().is_displayed() ? "\033[H\033[J" : "\n");
  printTop(Out, *Shown, Top.Views.listing(Top.Sort, Top.Inputs));
  outs().flush();
  return Error::success();
}

static Expected<ExitStatus> runTop() {
  if (Top.Views.span().isGiven())
    return failure("top shows the present; for --last, --from or --to, use "
                   "'ppprofiler report'");
  Expected<uint64_t> IntervalNs = durationOf(Top.Interval);
  if (!IntervalNs)
    return IntervalNs.takeError();
  std::chrono::nanoseconds Interval(*IntervalNs);
  if (!Top.Interval.getNumOccurrences())
    Interval = std::chrono::seconds(1);

  auto Due = std::chrono::steady_clock::now();
  std::vector<Recording> Earlier;
  if (Error Failure = copyRunningProcesses().moveInto(Earlier))
    return Failure;
  if (Earlier.empty())
    return failure("no running process writes a profile there; for a run that "
                   "has ended, use 'ppprofiler report'");
  for (unsigned Shown = 0; !Top.Count || Shown < Top.Count; ++Shown) {
    Due = std::max(Due + Interval, std::chrono::steady_clock::now());
    std::this_thread::sleep_until(Due);
    std::vector<Recording> Later;
    if (Error Failure = copyRunningProcesses().moveInto(Later))
      return Failure;
    if (Later.empty()) {
      outs() << "The process has ended.\n";
      break;
    }
    if (Error Failure = showInterval(Earlier, Later))
      return Failure;
    Earlier = std::move(Later);
  }
  return ExitStatus::Success;
}

} // namespace ppprofiler
