#include "commands/Flags.h"
#include "support/Failure.h"

using namespace llvm;

namespace ppprofiler {

namespace {

struct LocksFlags {
  Command Sub;
  InputFlags Inputs{Sub};
  ViewFlags Views{Sub, 0};
  LimitFlag Limit{Sub, 6, "List at most N rows in each table (default: 6)"};
};

} // namespace

static Expected<ExitStatus> runLocks();
static LocksFlags Locks{
    {"locks", "Show where threads waited for locks, and who held them",
     runLocks}};

static Error showLocks(const View &Shown) {
  // Only code that has these counts tells of its locks. A span has no counts,
  // but is always of such code.
  if (!Shown.profile().firstProcess().IsSpan)
    if (Error Failure = Shown.profile().require(Metric::LibraryCalls))
      return Failure;
  for (const Process &Subject : Shown.profile().Processes) {
    if (Subject.LacksThreadLinks)
      return failure(Subject.Source +
                     ": waits for locks are not recorded on Windows");
    if (Subject.IsSummary)
      return failure(Subject.Source +
                     ": merge with a filter leaves out the waits for locks; "
                     "read the files that it merged");
  }
  Screen Out = Locks.Views.screen();
  printLocks(Out, Shown, Locks.Limit);
  return Error::success();
}

static Expected<ExitStatus> runLocks() {
  ViewOptions Options = Locks.Views.forPeople();
  Options.SkipWaitingThreads = false;
  return showProfile(Locks.Inputs, Options, showLocks,
                     Locks.Views.summedReading());
}

} // namespace ppprofiler
